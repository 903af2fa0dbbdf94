//! The parts of a rule, as the parser gives them.

use crate::game::Named;

/// The place of a name in its rule's list of names. The coordinates come first.
pub type Slot = usize;

/// The slot of the heap, in a rule that has one.
pub const HEAP: Slot = 0;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    Number(i64),
    Name(Slot),
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<Expr>, Box<Expr>),
    /// Two or more comparisons in a row, as in `0 < k <= n`.
    Chain(Box<Expr>, Vec<(Binary, Expr)>),
}

/// An operator or a function of one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Negate,
    Not,
    Abs,
    Isqrt,
    Popcount,
    IsPrime,
    IsSquare,
}

/// An operator or a function of two numbers. A function of more is applied from the left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Or,
    And,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    BitOr,
    BitAnd,
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    Gcd,
    Min,
    Max,
    Xor,
}

/// How tightly an operator binds, loosest first. The order is Python's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Or,
    And,
    Not,
    Comparison,
    BitOr,
    BitAnd,
    Shift,
    Sum,
    Product,
    Sign,
    Power,
    /// A number, a name or a call.
    Atom,
}

/// What a `for` runs over.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// Both ends are included.
    Range(Expr, Expr),
    List(Vec<Expr>),
    Divisors(Expr),
    Digits(Expr),
    /// Up to the position's largest coordinate.
    Set(Named),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Clause {
    For(Slot, Source),
    If(Expr),
}

/// A heap or a tuple that a move leaves. With clauses it stands in brackets, and is left once for
/// each of their turns.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Part {
    pub coordinates: Vec<Expr>,
    pub clauses: Vec<Clause>,
}

/// A kind of move: one move for each turn of the clauses.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MoveKind {
    pub parts: Vec<Part>,
    pub clauses: Vec<Clause>,
}

pub const UNARY: [(&str, Unary, Level); 7] = [
    ("-", Unary::Negate, Level::Sign),
    ("not", Unary::Not, Level::Not),
    ("abs", Unary::Abs, Level::Atom),
    ("isqrt", Unary::Isqrt, Level::Atom),
    ("popcount", Unary::Popcount, Level::Atom),
    ("is_prime", Unary::IsPrime, Level::Atom),
    ("is_square", Unary::IsSquare, Level::Atom),
];

pub const BINARY: [(&str, Binary, Level); 22] = [
    ("or", Binary::Or, Level::Or),
    ("and", Binary::And, Level::And),
    ("==", Binary::Equal, Level::Comparison),
    ("!=", Binary::Unequal, Level::Comparison),
    ("<", Binary::Less, Level::Comparison),
    ("<=", Binary::AtMost, Level::Comparison),
    (">", Binary::Greater, Level::Comparison),
    (">=", Binary::AtLeast, Level::Comparison),
    ("|", Binary::BitOr, Level::BitOr),
    ("&", Binary::BitAnd, Level::BitAnd),
    ("<<", Binary::ShiftLeft, Level::Shift),
    (">>", Binary::ShiftRight, Level::Shift),
    ("+", Binary::Add, Level::Sum),
    ("-", Binary::Subtract, Level::Sum),
    ("*", Binary::Multiply, Level::Product),
    ("/", Binary::Divide, Level::Product),
    ("%", Binary::Remainder, Level::Product),
    ("^", Binary::Power, Level::Power),
    ("gcd", Binary::Gcd, Level::Atom),
    ("min", Binary::Min, Level::Atom),
    ("max", Binary::Max, Level::Atom),
    ("xor", Binary::Xor, Level::Atom),
];

impl Unary {
    pub fn spelling(self) -> (&'static str, Level) {
        let (text, _, level) = UNARY[self as usize];
        (text, level)
    }
}

impl Binary {
    pub fn spelling(self) -> (&'static str, Level) {
        let (text, _, level) = BINARY[self as usize];
        (text, level)
    }
}

impl Level {
    /// The loosest levels that may stand, without parentheses, to the left and to the right of an
    /// operator.
    pub fn operands(self) -> [Self; 2] {
        match self {
            Self::Or => [Self::Or, Self::And],
            Self::And => [Self::And, Self::Not],
            Self::Not | Self::Sign => [self, self],
            Self::Comparison => [Self::BitOr, Self::BitOr],
            Self::BitOr => [Self::BitOr, Self::BitAnd],
            Self::BitAnd => [Self::BitAnd, Self::Shift],
            Self::Shift => [Self::Shift, Self::Sum],
            Self::Sum => [Self::Sum, Self::Product],
            Self::Product => [Self::Product, Self::Sign],
            Self::Power => [Self::Atom, Self::Sign],
            Self::Atom => [Self::Or, Self::Or],
        }
    }
}

impl Expr {
    pub fn binary(operator: Binary, left: Self, right: Self) -> Self {
        Self::Binary(operator, Box::new(left), Box::new(right))
    }

    /// The expressions directly inside this one.
    pub fn operands(&self) -> impl Iterator<Item = &Self> {
        let (first, second, more): (Option<&Self>, Option<&Self>, &[(Binary, Self)]) = match self {
            Self::Number(_) | Self::Name(_) => (None, None, &[]),
            Self::Unary(_, operand) => (Some(operand), None, &[]),
            Self::Binary(_, left, right) => (Some(left), Some(right), &[]),
            Self::Chain(first, links) => (Some(first), None, links),
        };
        first.into_iter().chain(second).chain(more.iter().map(|(_, operand)| operand))
    }

    pub fn mentions(&self, slot: Slot) -> bool {
        matches!(self, Self::Name(own) if *own == slot)
            || self.operands().any(|operand| operand.mentions(slot))
    }

    /// Conditions that, tested in turn, do what this one does.
    pub fn conjuncts(&self) -> Vec<Self> {
        match self {
            Self::Binary(Binary::And, left, right) => {
                [left.conjuncts(), right.conjuncts()].concat()
            }
            Self::Chain(_, links) => {
                let link = |(left, (comparison, right)): (&Self, &(Binary, Self))| {
                    Self::binary(*comparison, left.clone(), right.clone())
                };
                self.operands().zip(links).map(link).collect()
            }
            other => vec![other.clone()],
        }
    }

    /// Of a comparison by size: its smaller side, its larger side, and the least difference at
    /// which it holds.
    pub fn as_inequality(&self) -> Option<(&Self, &Self, i64)> {
        match self {
            Self::Binary(Binary::Less, small, large)
            | Self::Binary(Binary::Greater, large, small) => Some((small, large, 1)),
            Self::Binary(Binary::AtMost, small, large)
            | Self::Binary(Binary::AtLeast, large, small) => Some((small, large, 0)),
            _ => None,
        }
    }

    /// The most operations that lie one inside another.
    pub fn height(&self) -> usize {
        self.operands().map(|operand| operand.height() + 1).max().unwrap_or(0)
    }
}

impl Clause {
    /// The name that a `for` gives a value.
    pub fn name(&self) -> Option<Slot> {
        match self {
            Self::For(slot, _) => Some(*slot),
            Self::If(_) => None,
        }
    }
}
