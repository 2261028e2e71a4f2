//! How two values are compared, in a filter or in a check.

use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Equal,
    NotEqual,
    AtMost,
    AtLeast,
    Less,
    Greater,
}

impl Operator {
    /// The operator that `text` starts with, and what follows it.
    pub fn parse_prefix(text: &str) -> Option<(Operator, &str)> {
        use Operator::*;
        let longest_first = [Equal, NotEqual, AtMost, AtLeast, Less, Greater];
        longest_first.into_iter().find_map(|operator| Some((operator, text.strip_prefix(operator.symbol())?)))
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Operator::Equal => "==",
            Operator::NotEqual => "!=",
            Operator::AtMost => "<=",
            Operator::AtLeast => ">=",
            Operator::Less => "<",
            Operator::Greater => ">",
        }
    }

    pub fn is_ordering(self) -> bool {
        !matches!(self, Operator::Equal | Operator::NotEqual)
    }

    /// Whether it holds when its left side stands in this `order` to its right.
    pub fn accepts(self, order: Ordering) -> bool {
        match self {
            Operator::Equal => order.is_eq(),
            Operator::NotEqual => order.is_ne(),
            Operator::AtMost => order.is_le(),
            Operator::AtLeast => order.is_ge(),
            Operator::Less => order.is_lt(),
            Operator::Greater => order.is_gt(),
        }
    }
}
