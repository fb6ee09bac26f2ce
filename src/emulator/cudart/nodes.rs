//! Graphs as the program builds them: nodes, and the edges between them.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::error::{Code, Failure, Outcome};
use super::handle::Handle;
use super::job::{HostParams, Job, Request};
use super::reserved::Reserved;
use super::stack::Stack;

#[derive(Clone)]
pub enum Content {
    Job(Box<Job>),
    Empty,
    Child(Handle),
    /// These have their event.
    Wait(Handle),
    Record(Handle),
    Allocate(Arc<Reserved>),
    Free(u64),
    Conditional(Conditional),
}

/// `cudaGraphNodeType`.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq, Eq, strum::FromRepr, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    Kernel,
    Memcpy,
    Memset,
    Host,
    #[strum(serialize = "child graph")]
    Child,
    Empty,
    #[strum(serialize = "event wait")]
    Wait,
    #[strum(serialize = "event record")]
    Record,
    #[strum(serialize = "allocation")]
    Allocate = 10,
    Free,
    Conditional = 13,
}

#[derive(Clone)]
pub struct Conditional {
    /// The address of the value that decides.
    pub condition: u64,
    pub control: Control,
    pub bodies: Arc<[Handle]>,
}

/// `cudaGraphConditionalNodeType`.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq, Eq, strum::FromRepr)]
pub enum Control {
    If,
    While,
    Switch,
}

#[derive(Clone, Copy)]
pub struct Condition {
    pub address: u64,
    /// What each launch starts it with.
    pub default: Option<u32>,
}

/// Something of the program's, which is destroyed with the last reference to it.
pub struct UserObject(pub HostParams);

#[derive(Clone)]
pub struct Node {
    pub content: Content,
    pub after: Vec<Handle>,
    pub site: Arc<Stack>,
    /// The node that it is a clone of.
    pub original: Option<Handle>,
    /// A kernel's, by `cudaLaunchAttributeID`.
    pub attributes: BTreeMap<u32, [u32; 16]>,
}

#[derive(Default)]
pub struct Graph {
    /// In the order of their making.
    pub nodes: BTreeMap<Handle, Node>,
    /// Whether a node of another graph owns it.
    pub is_inner: bool,
    pub conditions: Vec<Condition>,
    /// Once for each reference.
    pub objects: Vec<(Handle, Arc<UserObject>)>,
}

#[derive(Default)]
pub struct Graphs {
    graphs: HashMap<Handle, Graph>,
    /// Each node's graph.
    homes: HashMap<Handle, Handle>,
}

impl Drop for UserObject {
    fn drop(&mut self) {
        self.0.function.inspect(|destroy| destroy(self.0.data));
    }
}

impl Content {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Job(job) => match job.request {
                Request::Kernel(_) | Request::Library => Kind::Kernel,
                Request::Copy(_) => Kind::Memcpy,
                Request::Fill(_) => Kind::Memset,
                Request::Host(_) => Kind::Host,
                Request::Free => Kind::Free,
            },
            Self::Empty => Kind::Empty,
            Self::Child(_) => Kind::Child,
            Self::Wait(_) => Kind::Wait,
            Self::Record(_) => Kind::Record,
            Self::Allocate(_) => Kind::Allocate,
            Self::Free(_) => Kind::Free,
            Self::Conditional(_) => Kind::Conditional,
        }
    }

    pub fn inner_graphs(&self) -> &[Handle] {
        match self {
            Self::Child(graph) => std::slice::from_ref(graph),
            Self::Conditional(it) => &it.bodies,
            _ => &[],
        }
    }

    pub fn is_of_memory(&self) -> bool {
        matches!(self, Self::Allocate(_) | Self::Free(_))
    }
}

impl Graph {
    /// These nodes, and all that they wait for.
    pub fn before(&self, nodes: &[Handle]) -> BTreeSet<Handle> {
        let (mut found, mut pending) = (BTreeSet::new(), nodes.to_vec());
        while let Some(next) = pending.pop() {
            if let Some(node) = self.nodes.get(&next).filter(|_| found.insert(next)) {
                pending.extend(&node.after);
            }
        }
        found
    }

    pub fn edges(&self) -> impl Iterator<Item = (Handle, Handle)> {
        (self.nodes.iter()).flat_map(|(&to, node)| node.after.iter().map(move |&from| (from, to)))
    }

    pub fn check_members(&self, nodes: &[Handle]) -> Outcome {
        if !nodes.iter().all(|it| self.nodes.contains_key(it)) {
            return Err(Failure::invalid("a dependency is no node of this graph"));
        }
        Ok(())
    }
}

pub fn unknown(what: &str) -> Failure {
    Failure::invalid(format!(
        "the {what} was never created, or has been destroyed"
    ))
}

impl Graphs {
    pub fn create(&mut self, graph: Graph) -> Handle {
        let handle = Handle::issue();
        self.homes
            .extend(graph.nodes.keys().map(|&it| (it, handle)));
        self.graphs.insert(handle, graph);
        handle
    }

    pub fn get(&self, graph: Handle) -> Result<&Graph, Failure> {
        self.graphs.get(&graph).ok_or_else(|| unknown("graph"))
    }

    pub fn get_mut(&mut self, graph: Handle) -> Result<&mut Graph, Failure> {
        self.graphs.get_mut(&graph).ok_or_else(|| unknown("graph"))
    }

    pub fn home(&self, node: Handle) -> Result<Handle, Failure> {
        (self.homes.get(&node).copied()).ok_or_else(|| unknown("node"))
    }

    pub fn node(&mut self, node: Handle) -> Result<&mut Node, Failure> {
        let graph = self.get_mut(self.home(node)?)?;
        graph.nodes.get_mut(&node).ok_or_else(|| unknown("node"))
    }

    pub fn add(
        &mut self,
        graph: Handle,
        after: Vec<Handle>,
        content: Content,
    ) -> Result<Handle, Failure> {
        let (home, handle) = (self.get_mut(graph)?, Handle::issue());
        home.check_members(&after)?;
        if BTreeSet::from_iter(&after).len() < after.len() {
            return Err(Failure::invalid("a dependency is named twice"));
        }
        let own_site = match &content {
            Content::Job(job) => job.work.site.clone(),
            _ => None,
        };
        let node = Node {
            content,
            after,
            site: own_site.unwrap_or_else(|| Stack::here().into()),
            original: None,
            attributes: BTreeMap::new(),
        };
        home.nodes.insert(handle, node);
        self.homes.insert(handle, graph);
        Ok(handle)
    }

    pub fn remove(&mut self, node: Handle) -> Outcome {
        let graph = self.get_mut(self.home(node)?)?;
        let removed = graph.nodes.remove(&node);
        for other in graph.nodes.values_mut() {
            other.after.retain(|&it| it != node);
        }
        self.homes.remove(&node);
        removed.inspect(|it| self.discard(&it.content));
        Ok(())
    }

    /// Destroys the graphs that a node owned.
    pub fn discard(&mut self, content: &Content) {
        (content.inner_graphs().iter()).for_each(|&it| self.destroy(it));
    }

    pub fn destroy(&mut self, graph: Handle) {
        let nodes = self.graphs.remove(&graph).map(|it| it.nodes);
        for (handle, node) in nodes.into_iter().flatten() {
            self.homes.remove(&handle);
            self.discard(&node.content);
        }
    }

    /// Whether `inner` is that graph, or lies in it at any depth.
    pub fn holds(&self, graph: Handle, inner: Handle) -> bool {
        let nodes = self.get(graph).into_iter().flat_map(|it| it.nodes.values());
        let mut children = nodes.flat_map(|it| it.content.inner_graphs());
        graph == inner || children.any(|&it| self.holds(it, inner))
    }

    /// The kind of a node for whose sake the graph can be neither cloned nor instantiated twice.
    pub fn unique_node(&self, graph: Handle) -> Option<Kind> {
        self.get(graph).ok()?.nodes.values().find_map(|node| {
            let mut inner = node.content.inner_graphs().iter();
            match node.content.kind() {
                kind @ (Kind::Allocate | Kind::Free | Kind::Conditional) => Some(kind),
                _ => inner.find_map(|&it| self.unique_node(it)),
            }
        })
    }

    pub fn duplicate(&mut self, graph: Handle, is_inner: bool) -> Result<Handle, Failure> {
        if let Some(kind) = self.unique_node(graph) {
            let cause = format!("a graph with {kind} nodes cannot be cloned");
            return Err(Code::NOT_SUPPORTED.because(cause));
        }
        let source = self.get(graph)?;
        let (originals, objects) = (source.nodes.clone(), source.objects.clone());
        let twins: HashMap<_, _> = originals.keys().map(|&it| (it, Handle::issue())).collect();
        let mut nodes = BTreeMap::new();
        for (original, mut node) in originals {
            node.original = Some(original);
            node.after.iter_mut().for_each(|it| *it = twins[it]);
            if let Content::Child(child) = &mut node.content {
                *child = self.duplicate(*child, true)?;
            }
            nodes.insert(twins[&original], node);
        }
        Ok(self.create(Graph {
            nodes,
            is_inner,
            conditions: Vec::new(),
            objects,
        }))
    }
}
