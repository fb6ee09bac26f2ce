//! Every size of load and store, in every shape that has a loop of its own.

use std::sync::Arc;

use warpdeck::emulator::exec::Options;
use warpdeck::emulator::ptx;
use warpdeck::emulator::simd::Vectors;

use super::Machine;

const SHAPE: [u32; 2] = [32, 40];
const THREADS: i32 = (SHAPE[0] * SHAPE[1]) as i32;

/// Thread `i` has the index `first + i / width * pitch + i % width * step`.
const LAYOUTS: [[i32; 4]; 7] = [
    [0, THREADS, 0, 1],
    [0, THREADS, 0, 2],
    [0, THREADS, 0, 3],
    [THREADS - 1, THREADS, 0, -1],
    [0, 10, 77, 1],
    [0, 2, 3, 1],
    [0, 20, 1, 64],
];

/// Gathers by the index, and scatters by it, in all but one of every `%gap` threads, or in all if that is 1.
fn kernel(name: &str, (ty, values, size): (&str, &str, usize), index: &str) -> String {
    let names = [
        "from",
        "gathered",
        "scattered",
        "table",
        "gap",
        "first",
        "width",
        "pitch",
        "step",
    ];
    let params = names.map(|it| format!(".param .u64 {it}")).join(",");
    let loads = names.map(|it| format!(".reg .u64 %{it}; ld.param.u64 %{it}, [{it}];"));
    format!(
        ".entry {name}({params}) {{ {}
        .reg .u32 %r<4>; .reg .u64 %i, %at, %part, %d; .reg .pred %idle;
        mov.u32 %r0, %ctaid.x; mov.u32 %r1, %ntid.x; mov.u32 %r2, %tid.x;
        mad.lo.u32 %r0, %r0, %r1, %r2; cvt.u64.u32 %i, %r0;
        {index}
        rem.u64 %part, %i, %gap; setp.eq.u64 %idle, %part, 1; @%idle ret;
        mad.lo.u64 %part, %at, {size}, %from; ld.global.{ty} {values}, [%part];
        mad.lo.u64 %part, %i, {size}, %gathered; st.global.{ty} [%part], {values};
        mad.lo.u64 %part, %i, {size}, %from; ld.global.{ty} {values}, [%part];
        mad.lo.u64 %part, %at, {size}, %scattered; st.global.{ty} [%part], {values};
        }}",
        loads.concat()
    )
}

#[test]
fn each_size_and_shape_moves_exactly_its_threads_bytes() {
    let computed = "div.u64 %part, %i, %width; mad.lo.u64 %at, %part, %pitch, %first;
        rem.u64 %part, %i, %width; mad.lo.u64 %at, %part, %step, %at;";
    let looked_up = "mad.lo.u64 %part, %i, 8, %table; ld.global.u64 %at, [%part];";
    let elements = [
        ("u8", "%r0", 1),
        ("u16", "%r0", 2),
        ("u32", "%r0", 4),
        ("u64", "%d", 8),
        ("v2.u32", "{%r0, %r1}", 8),
        ("v4.u32", "{%r0, %r1, %r2, %r3}", 16),
    ];
    for element @ (ty, _, size) in elements {
        let text = kernel("computed", element, computed) + &kernel("looked_up", element, looked_up);
        let modules = [Arc::new(ptx::parse(&text).unwrap())];
        for vectors in Vectors::available() {
            let machine = Machine::with(
                &modules,
                Options {
                    vectors,
                    ..Options::default()
                },
            );
            for layout in LAYOUTS {
                for case in [
                    ("computed", 1),
                    ("computed", 5),
                    ("looked_up", 1),
                    ("looked_up", 5),
                ] {
                    assert!(
                        moves_rightly(&machine, size, layout, case),
                        "{ty} {layout:?} {case:?} {vectors:?}"
                    );
                }
            }
        }
    }
}

fn moves_rightly(
    machine: &Machine,
    size: usize,
    layout: [i32; 4],
    (name, gap): (&str, u64),
) -> bool {
    let [first, width, pitch, step] = layout;
    let index = |i| (first + i / width * pitch + i % width * step) as u64;
    let table: Vec<_> = (0..THREADS).map(index).collect();
    let bytes = (*table.iter().max().unwrap() as usize + 1) * size;
    let from: Vec<_> = (0..bytes).map(|it| (it * 7 % 251 + 1) as u8).collect();
    let (mut gathered, mut scattered) = (vec![0; bytes], vec![0; bytes]);
    let buffers = [&from, &gathered, &scattered, &super::to_bytes(&table)].map(|content| {
        let (address, len) = (machine.allocate(content.len() as u64), content.len() as u64);
        machine.memory.span(address, len).unwrap().write(content);
        address
    });
    for (i, &at) in table.iter().enumerate().filter(|it| it.0 as u64 % gap != 1) {
        let (own, other) = (i * size, at as usize * size);
        gathered[own..][..size].copy_from_slice(&from[other..][..size]);
        scattered[other..][..size].copy_from_slice(&from[own..][..size]);
    }
    let arguments = [&buffers[..], &[gap], &layout.map(|it| it as u64)].concat();
    machine.run(name, SHAPE, &arguments).is_empty()
        && machine.read(buffers[1], bytes) == gathered
        && machine.read(buffers[2], bytes) == scattered
}
