//! The abstract syntax tree of an expression, and its evaluation.

use crate::{
    error::Result,
    functions::Function,
    math,
    number::{Number, compute_power_of_ten},
    quantity::Quantity,
    units::Unit,
};

pub enum Expr {
    Literal(Number),
    Constant(fn() -> Number),
    /// A unit without an amount, such as `hour` in `15 per hour`.
    BareUnit(Unit),
    Unary(UnaryOperator, Box<Expr>),
    Binary(BinaryOperator, Box<Expr>, Box<Expr>),
    Call(&'static Function, Vec<Expr>),
}

pub enum UnaryOperator {
    /// Kept in the tree, because parentheses resolve operations that would otherwise be rejected as ambiguous.
    Parentheses,
    Negate,
    Percent,
    Factorial,
    /// A word such as `million`, as a power of ten.
    Scale(isize),
    WithUnit(Unit),
    ConvertTo(Unit),
}

#[derive(Clone, Copy, PartialEq)]
pub enum BinaryOperator {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Modulo,
    Power,
}

impl Expr {
    pub fn with_unary(self, operator: UnaryOperator) -> Self {
        Self::Unary(operator, Box::new(self))
    }

    pub fn with_binary(self, operator: BinaryOperator, right: Self) -> Self {
        Self::Binary(operator, Box::new(self), Box::new(right))
    }

    /// Whether this node or a descendant satisfies `predicate`.
    pub fn contains_node(&self, predicate: &impl Fn(&Self) -> bool) -> bool {
        predicate(self)
            || match self {
                Self::Literal(_) | Self::Constant(_) | Self::BareUnit(_) => false,
                Self::Unary(_, operand) => operand.contains_node(predicate),
                Self::Binary(_, left, right) => left.contains_node(predicate) || right.contains_node(predicate),
                Self::Call(_, arguments) => arguments.iter().any(|argument| argument.contains_node(predicate)),
            }
    }

    pub fn contains_unit(&self, predicate: impl Fn(&Unit) -> bool) -> bool {
        self.contains_node(&|node| match node {
            Self::BareUnit(unit) | Self::Unary(UnaryOperator::WithUnit(unit) | UnaryOperator::ConvertTo(unit), _) => {
                predicate(unit)
            }
            _ => false,
        })
    }

    pub fn evaluate_tree(&self) -> Result<Quantity> {
        // `MAX_NESTING_DEPTH` does not bound the depth of `1 + 2 + 3 + …`, so left operands are traversed iteratively.
        let mut node = self;
        let mut pending_operations = Vec::new();
        let mut value = loop {
            match node {
                Self::Literal(number) => break number.clone().into(),
                Self::Constant(compute_constant) => break compute_constant().into(),
                Self::BareUnit(unit) => break Quantity { number: Number::from_exact(1), unit: unit.clone() },
                Self::Call(function, arguments) => {
                    let values = arguments.iter().map(Self::evaluate_tree).collect::<Result<Vec<_>>>()?;
                    break function.evaluate_call(&values)?;
                }
                Self::Unary(_, left) | Self::Binary(_, left, _) => {
                    pending_operations.push(node);
                    node = left;
                }
            }
        };
        for operation in pending_operations.into_iter().rev() {
            value = match operation {
                Self::Unary(operator, _) => operator.apply_to(value)?,
                Self::Binary(operator, _, right) => operator.apply_to(&value, &right.evaluate_tree()?)?,
                _ => unreachable!("pending_operations holds only unary and binary nodes"),
            };
        }
        Ok(value)
    }
}

impl UnaryOperator {
    fn apply_to(&self, operand: Quantity) -> Result<Quantity> {
        let scale_operand =
            |exponent| operand.to_scalar()?.try_mul(&Number::from_exact(compute_power_of_ten(exponent)));
        match self {
            Self::Parentheses => Ok(operand),
            Self::Negate => operand.map_number(|number| Ok(number.to_negated())),
            Self::Percent => scale_operand(-2).map(Into::into),
            Self::Factorial => math::compute_factorial(&operand.to_scalar()?).map(Into::into),
            Self::Scale(exponent) => scale_operand(*exponent).map(Into::into),
            Self::WithUnit(unit) => Ok(Quantity { number: operand.to_scalar()?, unit: unit.clone() }),
            Self::ConvertTo(unit) => operand.convert_to(unit),
        }
    }
}

impl BinaryOperator {
    fn apply_to(self, left: &Quantity, right: &Quantity) -> Result<Quantity> {
        match self {
            Self::Add => left.combine_with(right, Number::try_add),
            Self::Subtract => left.combine_with(right, Number::try_sub),
            Self::Multiply => left.try_mul(right),
            Self::Divide => left.try_div(right),
            Self::FloorDivide => left.try_div(right)?.map_number(Number::round_down),
            Self::Modulo => left.combine_with(right, Number::try_mod),
            Self::Power => left.compute_power(&right.to_scalar()?),
        }
    }
}
