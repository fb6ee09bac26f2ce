//! Writes the loads and stores of a side that lies in a few pieces, each of which is one vector.

use iced_x86::Code::*;
use iced_x86::Register::{K0, XMM0, YMM0, ZMM0};

use super::{Body, Side};
use crate::emulator::exec::code::Transfer;
use crate::emulator::exec::regions::piece::{Piece, Pieces};
use crate::emulator::exec::regions::x86::Operand::{Memory, Merging, New, Part, Read, Zeroing};
use crate::emulator::exec::regions::x86::{
    Address, Pick, Strip, Value, XMM_BYTES, shuffle, store_first,
};
use crate::emulator::simd::{HALF, Tier};

/// Each byte that a side moves: its lane, element, place in its register's words, and place in a piece.
fn bytes_of(
    (each, elements): (usize, usize),
    pieces: &Pieces,
) -> impl Iterator<Item = (usize, usize, usize, Pick)> {
    pieces
        .offsets
        .iter()
        .enumerate()
        .flat_map(move |(lane, first)| {
            (0..each * elements).map(move |it| {
                let offset = first + it as i32;
                let source = pieces
                    .all
                    .partition_point(|it| it.start + it.bytes <= offset);
                let byte = (offset - pieces.all[source].start) as usize;
                (
                    lane,
                    it / each,
                    lane * each.max(4) + it % each,
                    Pick { source, byte },
                )
            })
        })
}

impl Body<'_> {
    pub(super) fn load_pieces(
        &mut self,
        op: &Transfer,
        (at, strips): (Address, &[Pieces]),
        side: Side,
    ) -> Vec<Strip> {
        let (pieces, bytes) = (
            &strips[side.lane % HALF / self.to.tier.lanes()],
            self.to.tier.bytes(),
        );
        let sources: Vec<_> = pieces
            .all
            .iter()
            .map(|it| self.load_piece(it, at))
            .collect();
        let mut picks = vec![vec![None; 2 * bytes]; op.access.elements];
        for (_, element, byte, pick) in
            bytes_of((op.element_bytes as usize, op.access.elements), pieces)
        {
            // With AVX2 a short piece is in both halves of its vector, so no byte need cross over.
            let is_twice =
                self.to.tier == Tier::Avx2 && pieces.all[pick.source].bytes as usize <= XMM_BYTES;
            let copy = if is_twice { byte & XMM_BYTES } else { 0 };
            picks[element][byte] = Some(Pick {
                byte: pick.byte + copy,
                ..pick
            });
        }
        let width = op.access.element.width();
        let each = |picks: &Vec<_>| {
            Strip::of(width, |part| {
                shuffle(&mut self.to, &sources, &picks[part * bytes..][..bytes])
            })
        };
        picks.iter().map(each).collect()
    }

    fn load_piece(&mut self, piece: &Piece, at: Address) -> Value {
        let (code, register) = match (self.to.tier, piece.bytes) {
            (Tier::Avx2, 1) => (VEX_Vpbroadcastb_ymm_xmmm8, YMM0),
            (Tier::Avx2, 2) => (VEX_Vpbroadcastw_ymm_xmmm16, YMM0),
            (Tier::Avx2, 4) => (VEX_Vpbroadcastd_ymm_xmmm32, YMM0),
            (Tier::Avx2, 8) => (VEX_Vpbroadcastq_ymm_xmmm64, YMM0),
            (Tier::Avx2, 16) => (VEX_Vbroadcasti128_ymm_m128, YMM0),
            (Tier::Avx2, _) => (VEX_Vmovdqu_ymm_ymmm256, YMM0),
            (Tier::Avx512, 16) => (EVEX_Vmovdqu8_xmm_k1z_xmmm128, XMM0),
            (Tier::Avx512, 32) => (EVEX_Vmovdqu8_ymm_k1z_ymmm256, YMM0),
            (Tier::Avx512, _) => (EVEX_Vmovdqu8_zmm_k1z_zmmm512, ZMM0),
        };
        let mut operands = vec![New(register), Memory(at.plus(piece.start))];
        operands.extend((piece.bytes > piece.room).then(|| Zeroing(self.to.mask(piece.used))));
        self.to.load(code, &operands)
    }

    /// With AVX2, bytes that no active lane has are read and written back.
    pub(super) fn store_pieces(
        &mut self,
        element_bytes: u32,
        (at, strips): (Address, &[Pieces]),
        stored: &[Strip],
        (side, streams): (Side, bool),
    ) {
        let (pieces, tier) = (
            &strips[side.lane % HALF / self.to.tier.lanes()],
            self.to.tier,
        );
        let sources: Vec<_> = stored.iter().flat_map(Strip::parts).copied().collect();
        // For each byte of each piece: where its value is, and where its lane is in a narrow vector.
        let mut picks = vec![[(); 2].map(|()| vec![None; tier.bytes()]); pieces.all.len()];
        for (lane, element, byte, place) in bytes_of((element_bytes as usize, stored.len()), pieces)
        {
            let start = element * stored[0].parts().len() * tier.bytes();
            let [values, owners] = &mut picks[place.source];
            values[place.byte] = Some(Pick::at(start + byte, tier));
            owners[place.byte] = Some(Pick::at(4 * lane + place.byte % 4, tier));
        }
        let active = self.lanes(side).map(|it| match tier {
            Tier::Avx2 => it,
            Tier::Avx512 => self.to.pure(EVEX_Vpmovm2d_zmm_kr, &[New(ZMM0), Read(it)]),
        });
        for (piece, [values, owners]) in pieces.all.iter().zip(&picks) {
            let (vector, to) = (
                shuffle(&mut self.to, &sources, values),
                at.plus(piece.start),
            );
            if streams && piece.can_stream {
                self.stream(vector, to);
                continue;
            }
            let is_full = piece.used.count_ones() == piece.bytes as u32;
            let (code, register) = match (tier, piece.bytes) {
                (Tier::Avx2, bytes) => {
                    let mut all = vector;
                    if active.is_some() || !is_full {
                        let lanes = active.unwrap_or_else(|| self.word(u32::MAX));
                        let (own, old) = (
                            shuffle(&mut self.to, &[lanes], owners),
                            self.load_piece(piece, at),
                        );
                        let operands = [New(YMM0), Read(old), Read(vector), Read(own)];
                        all = self.to.pure(VEX_Vpblendvb_ymm_ymm_ymmm256_ymm, &operands);
                    }
                    store_first(&mut self.to, to, all, bytes as u32);
                    continue;
                }
                (Tier::Avx512, 16) => (EVEX_Vmovdqu8_xmmm128_k1z_xmm, XMM0),
                (Tier::Avx512, 32) => (EVEX_Vmovdqu8_ymmm256_k1z_ymm, YMM0),
                (Tier::Avx512, _) => (EVEX_Vmovdqu8_zmmm512_k1z_zmm, ZMM0),
            };
            let mut operands = vec![Memory(to), Part(vector, register)];
            if let Some(active) = active {
                let bytes = shuffle(&mut self.to, &[active], owners);
                operands.push(Merging(
                    self.to.pure(EVEX_Vpmovb2m_kr_zmm, &[New(K0), Read(bytes)]),
                ));
            } else if !is_full {
                operands.push(Merging(self.to.mask(piece.used)));
            }
            self.to.effect(code, &operands);
        }
    }
}
