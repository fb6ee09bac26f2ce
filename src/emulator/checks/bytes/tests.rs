use super::*;
use crate::emulator::memory::{DeviceId, Kind};

/// A few hundred pages, so that the window has to grow both ways. Bytes come and go 500 at a time.
#[test]
fn a_set_agrees_with_a_plain_list() {
    const UNIT: u64 = 500;
    const UNITS: usize = 2500;
    let allocation = Allocation {
        id: 0,
        address: (1 << 40) + 256,
        size: UNIT * UNITS as u64,
        kind: Kind::Device,
        name: None,
        freed: false,
        device: DeviceId::default(),
        pool: None,
    };
    let at = |unit: usize| allocation.address + UNIT * unit as u64;
    let mut random = fastrand::Rng::with_seed(1);
    let mut stretch = || {
        let start = random.usize(..UNITS);
        start..(start + random.usize(1..40)).min(UNITS)
    };
    for _ in 0..40 {
        let mut both = [0; 2].map(|_| (ByteSet::empty(&allocation), vec![false; UNITS]));
        for step in 0..24 {
            let ((set, list), units) = (&mut both[step % 2], stretch());
            let is_added = step % 5 != 4;
            match is_added {
                true => set.add(at(units.start)..at(units.end)),
                false => set.remove(at(units.start)..at(units.end)),
            }
            list[units].fill(is_added);
            let units = stretch();
            let (bytes, first) = (
                at(units.start)..at(units.end),
                units.clone().find(|&it| list[it]),
            );
            assert_eq!(set.first_in(bytes.clone()), first.map(at));
            let gap = units.clone().find(|&it| !list[it]).map(at);
            assert_eq!(set.gaps(bytes.clone()).next().map(|it| it.start), gap);
            assert!(!set.surely_has(&bytes) || gap.is_none());
        }
        let [(mut set, list), (other, others)] = both;
        let common = (0..UNITS).find(|&it| list[it] && others[it]);
        assert_eq!(set.first_common(&other), common.map(at));
        set.add_all(&other);
        let members = set.ranges().flat_map(|it| it.step_by(UNIT as usize));
        assert!(members.eq((0..UNITS).filter(|&it| list[it] || others[it]).map(at)));
        assert!(!set.is_whole());
        set.add(0..u64::MAX);
        assert!(set.is_whole());
    }
}
