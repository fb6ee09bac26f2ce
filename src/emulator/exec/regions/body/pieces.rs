//! Writes the loads and stores of a half that lies in a few pieces, each of which is one vector.

use iced_x86::Code::*;
use iced_x86::Register::{K0, XMM0, YMM0, ZMM0};

use super::{Body, Side};
use crate::emulator::exec::code::Transfer;
use crate::emulator::exec::regions::form::Piece;
use crate::emulator::exec::regions::x86::Operand::{Memory, Merging, New, Part, Read, Zeroing};
use crate::emulator::exec::regions::x86::{Address, Half, Pick, VECTOR, Value, shuffle};
use crate::emulator::ptx::Width;
use crate::emulator::simd::HALF;

/// Each byte that a half moves: its lane, element, place in its register's words, and place in a piece.
fn bytes_of<'a>(
    (each, elements): (usize, usize),
    offsets: &'a [i32],
    pieces: &'a [Piece],
) -> impl Iterator<Item = (usize, usize, usize, Pick)> {
    (0..HALF).flat_map(move |lane| {
        (0..each * elements).map(move |it| {
            let offset = offsets[lane] + it as i32;
            let source = pieces.partition_point(|it| it.start <= offset) - 1;
            let byte = (offset - pieces[source].start) as usize;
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
        (at, pieces, offsets): (Address, &[Piece], &[i32]),
    ) -> Vec<Half> {
        let sources: Vec<_> = pieces.iter().map(|it| self.load_piece(it, at)).collect();
        let mut picks = vec![[[None; VECTOR]; 2]; op.access.elements];
        for (_, element, byte, pick) in bytes_of(
            (op.element_bytes as usize, op.access.elements),
            offsets,
            pieces,
        ) {
            picks[element].as_flattened_mut()[byte] = Some(pick);
        }
        let width = op.access.element.width();
        let each =
            |picks: &[_; 2]| Half::of(width, |part| shuffle(&mut self.to, &sources, &picks[part]));
        picks.iter().map(each).collect()
    }

    fn load_piece(&mut self, piece: &Piece, at: Address) -> Value {
        let (code, register) = [
            (EVEX_Vmovdqu8_xmm_k1z_xmmm128, XMM0),
            (EVEX_Vmovdqu8_ymm_k1z_ymmm256, YMM0),
            (EVEX_Vmovdqu8_zmm_k1z_zmmm512, ZMM0),
        ][piece.class()];
        let mut operands = vec![New(register), Memory(at.plus(piece.start))];
        operands.extend((piece.bytes() > piece.room).then(|| Zeroing(self.to.mask(piece.used))));
        self.to.load(code, &operands)
    }

    pub(super) fn store_pieces(
        &mut self,
        element_bytes: u32,
        (at, pieces, offsets): (Address, &[Piece], &[i32]),
        stored: &[Half],
        (side, streams): (Side, bool),
    ) {
        let sources: Vec<_> = stored.iter().flat_map(Half::parts).copied().collect();
        // For each byte of each piece: where its value is, and where its lane is in a narrow vector.
        let mut picks = vec![[[None; VECTOR]; 2]; pieces.len()];
        for (lane, element, byte, place) in
            bytes_of((element_bytes as usize, stored.len()), offsets, pieces)
        {
            let start = element * stored[0].parts().len() * VECTOR;
            let [values, owners] = &mut picks[place.source];
            values[place.byte] = Some(Pick::at(start + byte));
            owners[place.byte] = Some(Pick::at(4 * lane + place.byte % 4));
        }
        let active = (self.lanes(side, (Width::Narrow, 0)))
            .map(|it| self.to.pure(EVEX_Vpmovm2d_zmm_kr, &[New(ZMM0), Read(it)]));
        for (piece, [values, owners]) in pieces.iter().zip(&picks) {
            let (vector, to) = (
                shuffle(&mut self.to, &sources, values),
                at.plus(piece.start),
            );
            if streams && piece.used == u64::MAX {
                self.stream(vector, to);
                continue;
            }
            let (code, register) = [
                (EVEX_Vmovdqu8_xmmm128_k1z_xmm, XMM0),
                (EVEX_Vmovdqu8_ymmm256_k1z_ymm, YMM0),
                (EVEX_Vmovdqu8_zmmm512_k1z_zmm, ZMM0),
            ][piece.class()];
            let mut operands = vec![Memory(to), Part(vector, register)];
            if let Some(active) = active {
                let bytes = shuffle(&mut self.to, &[active], owners);
                operands.push(Merging(
                    self.to.pure(EVEX_Vpmovb2m_kr_zmm, &[New(K0), Read(bytes)]),
                ));
            } else if piece.used.count_ones() != piece.bytes() as u32 {
                operands.push(Merging(self.to.mask(piece.used)));
            }
            self.to.effect(code, &operands);
        }
    }
}
