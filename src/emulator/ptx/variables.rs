//! Parses variables and parameters, wherever they stand.

use super::lexer::{Lexer, Parsed, Token};
use super::{Initializer, Linkage, StateSpace, Type, Variable};

pub fn parameters(lexer: &mut Lexer) -> Parsed<Vec<Variable>> {
    if !lexer.eat(b'(') {
        return Ok(Vec::new());
    }
    lexer.list(")", |lexer| {
        let attributes = attributes(lexer)?;
        declarator(lexer, Linkage::Private, StateSpace::Param, attributes)
    })
}

/// The rest of a declaration that began with its state space.
pub fn variables(lexer: &mut Lexer, linkage: Linkage, space: StateSpace) -> Parsed<Vec<Variable>> {
    let attributes = attributes(lexer)?;
    lexer.list(";", |lexer| declarator(lexer, linkage, space, attributes))
}

#[derive(Clone, Copy)]
struct Attributes {
    element: Type,
    vector: u32,
    align: u32,
    managed: bool,
}

fn attributes(lexer: &mut Lexer) -> Parsed<Attributes> {
    // Texture and surface references have no type. They are opaque handles.
    let mut found = Attributes {
        element: Type::U64,
        vector: 1,
        align: 1,
        managed: false,
    };
    let mut describes_pointee = false;
    loop {
        if let Some(element) = lexer.directive() {
            found.element = element;
            continue;
        }
        if matches!(lexer.token, Token::Word(_) | Token::End) {
            return Ok(found);
        }
        match lexer.advance() {
            Token::Directive("ptr") => describes_pointee = true,
            Token::Directive("align") if !describes_pointee => {
                found.align = lexer.integer::<u16>()?.into();
            }
            Token::Directive("managed") => found.managed = true,
            Token::Directive("v2") => found.vector = 2,
            Token::Directive("v4") => found.vector = 4,
            _ => {}
        }
    }
}

fn declarator(
    lexer: &mut Lexer,
    linkage: Linkage,
    space: StateSpace,
    attributes: Attributes,
) -> Parsed<Variable> {
    let element_size = attributes.element.bytes() * attributes.vector;
    let mut variable = Variable {
        name: lexer.word()?.to_owned(),
        linkage,
        space,
        managed: attributes.managed,
        align: attributes.align.max(element_size),
        size: element_size.into(),
        initial: Vec::new(),
        addresses: Vec::new(),
    };
    while lexer.eat(b'[') {
        let length = lexer.list("]", Lexer::integer::<u64>)?.pop();
        variable.size = variable.size.saturating_mul(length.unwrap_or(0));
    }
    if lexer.eat(b'=') {
        initializer(lexer, attributes.element, &mut variable)?;
        variable.size = variable.size.max(variable.initial.len() as u64);
    }
    Ok(variable)
}

fn initializer(lexer: &mut Lexer, element: Type, variable: &mut Variable) -> Parsed<()> {
    if lexer.eat(b'{') {
        let items = lexer.list("}", |lexer| initializer(lexer, element, variable));
        return items.map(drop);
    }
    let size = element.bytes().min(8) as usize;
    let bits = match lexer.token {
        Token::Word(_) => address(lexer, 0..size, variable)?,
        _ => {
            let literal = lexer.literal()?;
            let bits = literal.bits(element.width()).unwrap_or_default();
            if lexer.eat(b'(') {
                let byte = (bits.trailing_zeros() as usize / 8).min(7);
                let placeholder = address(lexer, byte..byte + 1, variable)?;
                lexer.expect(")").map(|()| placeholder)?
            } else {
                bits
            }
        }
    };
    variable.initial.extend(&bits.to_le_bytes()[..size]);
    Ok(())
}

/// Notes an address for the linker to fill in, and returns what holds its place until then.
fn address(
    lexer: &mut Lexer,
    bytes: std::ops::Range<usize>,
    variable: &mut Variable,
) -> Parsed<u64> {
    let mut symbol = lexer.word()?;
    if symbol == "generic" && lexer.eat(b'(') {
        symbol = lexer.word()?;
        lexer.expect(")")?;
    }
    variable.addresses.push(Initializer {
        offset: variable.initial.len(),
        symbol: symbol.to_owned(),
        addend: lexer.addend()?,
        bytes,
    });
    Ok(0)
}
