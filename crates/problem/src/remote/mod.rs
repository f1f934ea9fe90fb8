//! Work that is cut into pieces, whose results are merged in order.

mod parts;
mod piece;
mod whole;

pub use self::{
    parts::Parts,
    piece::{Piece, VERSION, Workers, garbled},
    whole::{Rest, Whole},
};
