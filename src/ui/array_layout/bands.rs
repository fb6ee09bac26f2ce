//! Shares one side of a picture out among the columns, or the rows, of the screen.

use std::ops::Range;

/// What lies along one side.
#[derive(Clone, Default)]
pub struct Ruler {
    pub span: Range<u64>,
    /// The length of a block.
    pub tile: Option<u64>,
    /// Where the array or the grid ends. No band lies across one, so a thin overhang still shows.
    pub edges: Vec<u64>,
}

pub struct Bands {
    pub ranges: Vec<Range<u64>>,
    /// The cells that each takes.
    pub pitch: u16,
    /// Whether some band holds parts of several blocks.
    pub joins_blocks: bool,
}

impl Ruler {
    pub fn len(&self) -> u64 {
        self.span.end - self.span.start
    }

    /// The starts of the blocks.
    pub fn tiles(&self) -> impl Iterator<Item = u64> + use<> {
        let tile = self.tile.filter(|it| *it > 0).unwrap_or(u64::MAX);
        let end = self.span.end;
        let numbers = self.span.start.div_ceil(tile)..;
        numbers.map_while(move |it| it.checked_mul(tile).filter(|it| *it < end))
    }

    pub fn bands(&self, room: u16) -> Bands {
        let room = room.max(1);
        if self.len() <= room.into() {
            return Bands {
                ranges: self.span.clone().map(|at| at..at + 1).collect(),
                pitch: room / self.len().max(1) as u16,
                joins_blocks: false,
            };
        }
        let cut = |cuts: Vec<u64>| {
            let mut cuts = [cuts, vec![self.span.start, self.span.end]].concat();
            cuts.retain(|it| (self.span.start..=self.span.end).contains(it));
            cuts.sort_unstable();
            cuts.dedup();
            self.share(&cuts, room)
        };
        let tiles = self.tiles().take(usize::from(room) + 1);
        let by_block = cut(tiles.chain(self.edges.iter().copied()).collect());
        Bands {
            joins_blocks: by_block.is_none(),
            ranges: (by_block.or_else(|| cut(self.edges.clone())))
                .or_else(|| cut(Vec::new()))
                .unwrap_or_default(),
            pitch: 1,
        }
    }

    /// Gives each stretch between two cuts its share of the room, and one band at least.
    fn share(&self, cuts: &[u64], room: u16) -> Option<Vec<Range<u64>>> {
        let whole = u128::from(self.len());
        let count = |pair: &[u64], cells: u128| {
            let length = u128::from(pair[1] - pair[0]);
            ((2 * length * cells + whole) / (2 * whole)).clamp(1, length)
        };
        let total = |cells| cuts.windows(2).map(|it| count(it, cells)).sum::<u128>();
        let cells = (0..=room.into()).rfind(|cells| total(*cells) <= room.into())?;
        let ranges = cuts.windows(2).flat_map(|pair| {
            let (parts, length) = (count(pair, cells), u128::from(pair[1] - pair[0]));
            let start = move |part: u128| pair[0] + (part * length / parts) as u64;
            (0..parts).map(move |part| start(part)..start(part + 1))
        });
        Some(ranges.collect())
    }
}

impl Bands {
    pub fn cells(&self) -> u16 {
        self.ranges.len() as u16 * self.pitch
    }

    /// The number of the band that holds a place.
    pub fn find(&self, place: u64) -> Option<u16> {
        let band = self.ranges.partition_point(|it| it.end <= place);
        (self.ranges.get(band)?.start <= place).then_some(band as u16)
    }

    /// How far along that band starts, in cells.
    pub fn offset(&self, place: u64) -> Option<u16> {
        Some(self.find(place)? * self.pitch)
    }

    pub fn is_one_each(&self) -> bool {
        self.ranges.iter().all(|it| it.end - it.start == 1)
    }
}
