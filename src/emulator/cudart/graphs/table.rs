//! Which of our functions stands in for each of CUDA's graph functions.

#![allow(clippy::too_many_arguments, reason = "the signatures are NVIDIA's")]

use super::params::AnyParams;
use super::{Array, build, capture, memory, objects, params, plan, query, run, update};
use crate::emulator::cudart::entry::{Entry, Handler, Out};
use crate::emulator::cudart::error::Outcome;
use crate::emulator::cudart::handle::Handle;
use crate::emulator::cudart::job::{CopyParams, FillParams, HostParams};
use crate::emulator::cudart::launch::NodeParams;
use crate::emulator::cudart::table::{plain_name, wrapped};
use crate::emulator::cudart::transfer::Direction;

/// Each way to describe a node has a function that adds one, one that changes one in a graph, and
/// one that changes one in an instantiated graph.
macro_rules! nodes {
    ($($make:path, ($($name:ident: $type:ty),*): $add:literal $($set:literal $update:literal)?;)*) => {
        fn of_nodes(symbol: &str) -> Option<usize> {
            None$(.or_else(|| {
                fn make($($name: $type),*) -> params::Made {
                    $make($($name),*)
                }
                nodes!(@add symbol, $add, ($($name: $type),*))
                    .or_else(|| nodes!(@set symbol, ($($name: $type),*) $($set $update)?))
            }))*
        }
    };
    (@add $symbol:ident, $add:literal, ($($name:ident: $type:ty),*)) => {{
        fn add(out: Out<Handle>, graph: Handle, after: Array<Handle>, count: usize, $($name: $type),*) -> Outcome {
            build::add(out, graph, after.read(count)?, make($($name),*)?)
        }
        wrapped! { $symbol, uses_device: true, $add => add, }
    }};
    (@set $symbol:ident, $arguments:tt) => { None };
    (@set $symbol:ident, ($($name:ident: $type:ty),*) $set:literal $update:literal) => {{
        fn set(node: Handle, $($name: $type),*) -> Outcome {
            build::set(node, make($($name),*)?)
        }
        fn change(exec: Handle, node: Handle, $($name: $type),*) -> Outcome {
            update::node(exec, node, make($($name),*)?)
        }
        wrapped! { $symbol, uses_device: true, $set => set, $update => change, }
    }};
}

nodes! {
    params::kernel, (given: Array<NodeParams>): "cudaGraphAddKernelNode"
        "cudaGraphKernelNodeSetParams" "cudaGraphExecKernelNodeSetParams";
    params::volume, (given: Array<CopyParams>): "cudaGraphAddMemcpyNode"
        "cudaGraphMemcpyNodeSetParams" "cudaGraphExecMemcpyNodeSetParams";
    params::bytes, (to: u64, from: u64, size: u64, way: Direction): "cudaGraphAddMemcpyNode1D"
        "cudaGraphMemcpyNodeSetParams1D" "cudaGraphExecMemcpyNodeSetParams1D";
    params::to_symbol, (to: u64, from: u64, size: u64, offset: u64, way: Direction):
        "cudaGraphAddMemcpyNodeToSymbol"
        "cudaGraphMemcpyNodeSetParamsToSymbol" "cudaGraphExecMemcpyNodeSetParamsToSymbol";
    params::from_symbol, (to: u64, from: u64, size: u64, offset: u64, way: Direction):
        "cudaGraphAddMemcpyNodeFromSymbol"
        "cudaGraphMemcpyNodeSetParamsFromSymbol" "cudaGraphExecMemcpyNodeSetParamsFromSymbol";
    params::fill, (given: Array<FillParams>): "cudaGraphAddMemsetNode"
        "cudaGraphMemsetNodeSetParams" "cudaGraphExecMemsetNodeSetParams";
    params::host, (given: Array<HostParams>): "cudaGraphAddHostNode"
        "cudaGraphHostNodeSetParams" "cudaGraphExecHostNodeSetParams";
    params::record, (event: Handle): "cudaGraphAddEventRecordNode"
        "cudaGraphEventRecordNodeSetEvent" "cudaGraphExecEventRecordNodeSetEvent";
    params::wait, (event: Handle): "cudaGraphAddEventWaitNode"
        "cudaGraphEventWaitNodeSetEvent" "cudaGraphExecEventWaitNodeSetEvent";
    params::child, (child: Handle): "cudaGraphAddChildGraphNode";
    memory::allocation, (given: Array<memory::AllocationParams>): "cudaGraphAddMemAllocNode";
    memory::free, (address: u64): "cudaGraphAddMemFreeNode";
}

fn set_any(node: Handle, given: AnyParams) -> Outcome {
    build::set(node, params::any(given)?)
}

fn update_any(exec: Handle, node: Handle, given: AnyParams) -> Outcome {
    update::node(exec, node, params::any(given)?)
}

fn update_child(exec: Handle, node: Handle, child: Handle) -> Outcome {
    update::node(exec, node, params::child(child)?)
}

pub fn find(symbol: &str) -> Option<usize> {
    let with_edge_data = match symbol.contains("_v2") {
        true => wrapped! { symbol, uses_device: true,
            "cudaStreamGetCaptureInfo" => capture::info::<false>,
        }
        .or_else(|| of_edges::<true>(symbol)),
        false => of_edges::<false>(symbol),
    };
    (with_edge_data.or_else(|| of_nodes(symbol))).or_else(|| others(symbol))
}

fn of_edges<const IS_LATER: bool>(symbol: &str) -> Option<usize> {
    wrapped! { symbol, uses_device: true,
        "cudaGraphAddNode" => build::add_any::<IS_LATER>,
        "cudaGraphAddDependencies" => build::change_edges::<IS_LATER, true>,
        "cudaGraphRemoveDependencies" => build::change_edges::<IS_LATER, false>,
        "cudaGraphGetEdges" => query::edges::<IS_LATER>,
        "cudaGraphNodeGetDependencies" => query::dependencies::<IS_LATER>,
        "cudaGraphNodeGetDependentNodes" => query::dependents::<IS_LATER>,
        "cudaStreamUpdateCaptureDependencies" => capture::set_dependencies::<IS_LATER>,
    }
}

fn others(symbol: &str) -> Option<usize> {
    wrapped! { symbol, uses_device: true,
        "cudaStreamBeginCapture" => capture::begin,
        "cudaStreamBeginCaptureToGraph" => capture::begin_in,
        "cudaStreamEndCapture" => capture::end,
        "cudaStreamIsCapturing" => capture::status,
        "cudaStreamGetCaptureInfo" => capture::plain_info,
        "cudaStreamGetCaptureInfo_v3" => capture::info::<true>,
        "cudaThreadExchangeStreamCaptureMode" => capture::exchange_mode,
        "cudaGraphCreate" => build::create,
        "cudaGraphDestroy" => build::destroy,
        "cudaGraphClone" => build::duplicate,
        "cudaGraphAddEmptyNode" => build::add_empty,
        "cudaGraphDestroyNode" => build::destroy_node,
        "cudaGraphNodeSetParams" => set_any,
        "cudaGraphKernelNodeSetAttribute" => build::set_attribute,
        "cudaGraphKernelNodeCopyAttributes" => build::copy_attributes,
        "cudaGraphConditionalHandleCreate" => build::create_condition,
        "cudaGraphGetNodes" => query::nodes,
        "cudaGraphGetRootNodes" => query::roots,
        "cudaGraphNodeFindInClone" => query::twin,
        "cudaGraphNodeGetType" => query::kind,
        "cudaGraphKernelNodeGetParams" => query::kernel,
        "cudaGraphKernelNodeGetAttribute" => query::attribute,
        "cudaGraphMemcpyNodeGetParams" => query::volume,
        "cudaGraphMemsetNodeGetParams" => query::fill,
        "cudaGraphHostNodeGetParams" => query::host,
        "cudaGraphChildGraphNodeGetGraph" => query::child,
        "cudaGraphEventRecordNodeGetEvent" => query::record,
        "cudaGraphEventWaitNodeGetEvent" => query::wait,
        "cudaGraphMemAllocNodeGetParams" => query::allocation,
        "cudaGraphMemFreeNodeGetParams" => query::free,
        "cudaGraphDebugDotPrint" => query::print,
        "cudaGraphInstantiate" => plan::instantiate,
        "cudaGraphInstantiateWithFlags" => plan::instantiate_with_flags,
        "cudaGraphInstantiateWithParams" => plan::instantiate_with_params,
        "cudaGraphExecGetFlags" => plan::flags,
        "cudaGraphUpload" => plan::upload,
        "cudaGraphExecDestroy" => plan::destroy,
        "cudaGraphLaunch" => run::launch,
        "cudaGraphExecUpdate" => update::whole,
        "cudaGraphExecNodeSetParams" => update_any,
        "cudaGraphExecChildGraphNodeSetParams" => update_child,
        "cudaGraphNodeSetEnabled" => update::enable,
        "cudaGraphNodeGetEnabled" => update::is_enabled,
        "cudaDeviceGetGraphMemAttribute" => memory::attribute,
        "cudaDeviceSetGraphMemAttribute" => memory::reset_attribute,
        "cudaDeviceGraphMemTrim" => memory::trim,
        "cudaUserObjectCreate" => objects::create,
        "cudaUserObjectRetain" => objects::retain,
        "cudaUserObjectRelease" => objects::release,
        "cudaGraphRetainUserObject" => objects::retain_in,
        "cudaGraphReleaseUserObject" => objects::release_in,
    }
}
