//! AVX2's masked store. On AMD's processors it is many times slower than a plain one, even for no lanes,
//! so it is made only where some lanes are in the mask and some are not.

use iced_x86::Code::*;
use iced_x86::{Encoder, IcedError, Instruction};

use super::Operand::{Memory, Read};
use super::{Address, Assembly, Value};

pub fn store_masked(to: &mut Assembly, place: Address, vector: Value, mask: Value) {
    let all = Memory(to.constant(&[0xff; 32]));
    to.effect(VEX_Vtestps_ymm_ymmm256, &[Read(mask), all]);
    to.effect(
        VEX_Vpmaskmovd_m256_ymm_ymm,
        &[Memory(place), Read(mask), Read(vector)],
    );
}

/// For any other instruction, None. These go before such a store, from an address on, and use its test's flags.
pub(super) fn shortcuts(
    store: &Instruction,
    start: u64,
) -> Result<Option<[Instruction; 4]>, IcedError> {
    const JUMP_BYTES: u64 = 2;
    if store.code() != VEX_Vpmaskmovd_m256_ymm_ymm {
        return Ok(None);
    }
    let mut plain = *store;
    plain.set_code(VEX_Vmovdqu_ymmm256_ymm);
    plain.set_op1_register(store.op2_register());
    let bytes = |it| Encoder::new(64).encode(it, 0).map(|it| it as u64);
    let masked = start + 3 * JUMP_BYTES + bytes(&plain)?;
    let end = masked + bytes(store)?;
    Ok(Some([
        Instruction::with_branch(Je_rel8_64, end)?,
        Instruction::with_branch(Jae_rel8_64, masked)?,
        plain,
        Instruction::with_branch(Jmp_rel8_64, end)?,
    ]))
}
