//! Regions are written in AVX-512's instructions. These are AVX2's that do the same on half as many lanes.

use iced_x86::Code::{self, *};

/// One that AVX2 lacks is kept, and a routine that has it is refused.
pub fn narrowed(code: Code) -> Code {
    match code {
        EVEX_Vinserti32x4_zmm_k1z_zmm_xmmm128_imm8 => VEX_Vinserti128_ymm_ymm_xmmm128_imm8,
        EVEX_Vinsertps_xmm_xmm_xmmm32_imm8 => VEX_Vinsertps_xmm_xmm_xmmm32_imm8,
        EVEX_Vmovaps_zmm_k1z_zmmm512 => VEX_Vmovaps_ymm_ymmm256,
        EVEX_Vmovaps_zmmm512_k1z_zmm => VEX_Vmovaps_ymmm256_ymm,
        EVEX_Vmovd_xmm_rm32 => VEX_Vmovd_xmm_rm32,
        EVEX_Vmovdqu32_zmm_k1z_zmmm512 | EVEX_Vmovdqu64_zmm_k1z_zmmm512 => VEX_Vmovdqu_ymm_ymmm256,
        EVEX_Vmovdqu32_zmmm512_k1z_zmm | EVEX_Vmovdqu64_zmmm512_k1z_zmm => VEX_Vmovdqu_ymmm256_ymm,
        EVEX_Vmovntdq_m512_zmm => VEX_Vmovntdq_m256_ymm,
        EVEX_Vmovq_xmm_rm64 => VEX_Vmovq_xmm_rm64,
        EVEX_Vmovsldup_zmm_k1z_zmmm512 => VEX_Vmovsldup_ymm_ymmm256,
        EVEX_Vmovups_xmm_k1z_xmmm128 => VEX_Vmovups_xmm_xmmm128,
        EVEX_Vpaddd_zmm_k1z_zmm_zmmm512b32 => VEX_Vpaddd_ymm_ymm_ymmm256,
        EVEX_Vpaddq_zmm_k1z_zmm_zmmm512b64 => VEX_Vpaddq_ymm_ymm_ymmm256,
        EVEX_Vpandd_zmm_k1z_zmm_zmmm512b32 => VEX_Vpand_ymm_ymm_ymmm256,
        EVEX_Vpbroadcastd_zmm_k1z_xmmm32 => VEX_Vpbroadcastd_ymm_xmmm32,
        EVEX_Vpbroadcastq_zmm_k1z_xmmm64 => VEX_Vpbroadcastq_ymm_xmmm64,
        EVEX_Vpinsrb_xmm_xmm_r32m8_imm8 => VEX_Vpinsrb_xmm_xmm_r32m8_imm8,
        EVEX_Vpinsrq_xmm_xmm_rm64_imm8 => VEX_Vpinsrq_xmm_xmm_rm64_imm8,
        EVEX_Vpinsrw_xmm_xmm_r32m16_imm8 => VEX_Vpinsrw_xmm_xmm_r32m16_imm8,
        EVEX_Vpminud_zmm_k1z_zmm_zmmm512b32 => VEX_Vpminud_ymm_ymm_ymmm256,
        EVEX_Vpmovsxdq_zmm_k1z_ymmm256 => VEX_Vpmovsxdq_ymm_xmmm128,
        EVEX_Vpmulld_zmm_k1z_zmm_zmmm512b32 => VEX_Vpmulld_ymm_ymm_ymmm256,
        EVEX_Vpsllvd_zmm_k1z_zmm_zmmm512b32 => VEX_Vpsllvd_ymm_ymm_ymmm256,
        EVEX_Vpsubd_zmm_k1z_zmm_zmmm512b32 => VEX_Vpsubd_ymm_ymm_ymmm256,
        EVEX_Vpsubq_zmm_k1z_zmm_zmmm512b64 => VEX_Vpsubq_ymm_ymm_ymmm256,
        _ => code,
    }
}
