//! Launch shapes, index expressions and occupancy.
