//! The copies and fills that a kernel queues.

use super::Problem;
use crate::emulator::cudart::capturing;
use crate::emulator::cudart::copy::{self, Volumes};
use crate::emulator::cudart::error::{Code, Failure};
use crate::emulator::cudart::job::Job;
use crate::emulator::cudart::layout::{Extent, Pitched};
use crate::emulator::cudart::transfer::Direction;
use crate::emulator::exec::CallingThread;
use crate::emulator::ir::RuntimeFunction as Function;

fn on_device(direction: u64) -> Result<Direction, Failure> {
    match direction as u32 {
        3 | 4 => Ok(Direction::ON_DEVICE),
        _ => {
            Err(Code::INVALID_DIRECTION
                .because("a kernel can copy only from the device to the device"))
        }
    }
}

/// The call's work, if it has any, and its stream. Each argument is given as its words.
pub fn draft(
    function: Function,
    arguments: [[u64; 4]; 8],
    thread: &mut dyn CallingThread,
) -> Result<(Option<Job>, u64), Problem> {
    let [a, b, c, d, e, f, g, h] = arguments.map(|it| it[0]);
    let (job, stream) = match function {
        Function::MemcpyAsync => (
            capturing::draft(|it| copy::bytes_in(a, b, c, on_device(d)?, it)),
            e,
        ),
        Function::Memcpy2DAsync => (
            capturing::draft(|it| copy::rectangle_in(a, b, c, d, e, f, on_device(g)?, it)),
            h,
        ),
        Function::Memcpy3DAsync => {
            let bytes = thread.read(a, size_of::<Volumes>())?;
            on_device(bytes[bytes.len() - 8].into())?;
            // SAFETY: it has that many bytes, and holds only numbers.
            let volumes = unsafe { bytes.as_ptr().cast::<Volumes>().read_unaligned() };
            (
                capturing::draft(|it| copy::volume_in(Some(&volumes), it)),
                b,
            )
        }
        Function::MemsetAsync => (capturing::draft(|it| copy::fill_in(a, b as i32, c, it)), d),
        Function::Memset2DAsync => (
            capturing::draft(|it| copy::fill_2d_in(a, b, c as i32, d, e, it)),
            f,
        ),
        _ => {
            let [address, pitch, width, height] = arguments[0];
            let layout = Pitched {
                address,
                pitch,
                width,
                height,
            };
            let [width, height, depth, _] = arguments[2];
            let extent = Extent {
                width,
                height,
                depth,
            };
            (
                capturing::draft(|it| copy::fill_3d_in(layout, b as i32, extent, it)),
                d,
            )
        }
    };
    Ok((job?, stream))
}
