//! The parts of a rule, as the parser gives them.

use crate::game::Named;

/// The place of a name in its rule's list of names. The coordinates come first.
pub type NameSlot = usize;

/// The slot of the heap, in a rule that has one.
pub const HEAP: NameSlot = 0;
/// Its name, unless the rule gives another.
pub const HEAP_NAME: &str = "n";

/// It displays as its canonical text.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Rule {
    /// The name of each slot.
    pub names: Vec<String>,
    /// The number of coordinates, which is 1 for a heap.
    pub dimensions: usize,
    pub kinds: Vec<KindOfMove>,
    /// The most that one turn may cost: see `work.rs`.
    pub work: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    Number(i64),
    Name(NameSlot),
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
pub enum Precedence {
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
pub enum LoopSource {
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
    For(NameSlot, LoopSource),
    If(Expr),
}

/// A heap or a tuple that a move leaves. With clauses it stands in brackets, and is left once for
/// each of their turns.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MovePart {
    pub coordinates: Vec<Expr>,
    pub clauses: Vec<Clause>,
}

/// A kind of move: one move for each turn of the clauses.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct KindOfMove {
    pub parts: Vec<MovePart>,
    pub clauses: Vec<Clause>,
}

pub const UNARY: [(&str, Unary, Precedence); 7] = [
    ("-", Unary::Negate, Precedence::Sign),
    ("not", Unary::Not, Precedence::Not),
    ("abs", Unary::Abs, Precedence::Atom),
    ("isqrt", Unary::Isqrt, Precedence::Atom),
    ("popcount", Unary::Popcount, Precedence::Atom),
    ("is_prime", Unary::IsPrime, Precedence::Atom),
    ("is_square", Unary::IsSquare, Precedence::Atom),
];

pub const BINARY: [(&str, Binary, Precedence); 22] = [
    ("or", Binary::Or, Precedence::Or),
    ("and", Binary::And, Precedence::And),
    ("==", Binary::Equal, Precedence::Comparison),
    ("!=", Binary::Unequal, Precedence::Comparison),
    ("<", Binary::Less, Precedence::Comparison),
    ("<=", Binary::AtMost, Precedence::Comparison),
    (">", Binary::Greater, Precedence::Comparison),
    (">=", Binary::AtLeast, Precedence::Comparison),
    ("|", Binary::BitOr, Precedence::BitOr),
    ("&", Binary::BitAnd, Precedence::BitAnd),
    ("<<", Binary::ShiftLeft, Precedence::Shift),
    (">>", Binary::ShiftRight, Precedence::Shift),
    ("+", Binary::Add, Precedence::Sum),
    ("-", Binary::Subtract, Precedence::Sum),
    ("*", Binary::Multiply, Precedence::Product),
    ("/", Binary::Divide, Precedence::Product),
    ("%", Binary::Remainder, Precedence::Product),
    ("^", Binary::Power, Precedence::Power),
    ("gcd", Binary::Gcd, Precedence::Atom),
    ("min", Binary::Min, Precedence::Atom),
    ("max", Binary::Max, Precedence::Atom),
    ("xor", Binary::Xor, Precedence::Atom),
];

impl Unary {
    pub fn spelling(self) -> (&'static str, Precedence) {
        let (text, _, level) = UNARY[self as usize];
        (text, level)
    }
}

impl Binary {
    pub fn spelling(self) -> (&'static str, Precedence) {
        let (text, _, level) = BINARY[self as usize];
        (text, level)
    }
}

impl Precedence {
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

    pub fn mentions(&self, slot: NameSlot) -> bool {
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
    pub fn name(&self) -> Option<NameSlot> {
        match self {
            Self::For(slot, _) => Some(*slot),
            Self::If(_) => None,
        }
    }
}
