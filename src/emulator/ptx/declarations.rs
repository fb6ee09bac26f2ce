//! Parses what stands outside a function's body, and variables wherever they stand.

use super::lexer::{Lexer, Parsed, Token, unescape};
use super::{Function, Initializer, Linkage, Module, StateSpace, Type, Variable, body};

pub fn parse(text: &str) -> Parsed<Module> {
    let mut lexer = Lexer::new(text);
    let mut module = Module::default();
    while lexer.token != Token::End {
        let linkage = lexer.directive().unwrap_or_default();
        if let Some(space) = lexer.directive() {
            module
                .variables
                .extend(variables(&mut lexer, linkage, space)?);
        } else {
            directive(&mut lexer, linkage, &mut module)?;
        }
    }
    Ok(module)
}

fn directive(lexer: &mut Lexer, linkage: Linkage, module: &mut Module) -> Parsed<()> {
    match lexer.token {
        Token::Directive("version" | "target" | "address_size") => lexer.skip_text("\n"),
        Token::Directive("section") => lexer.skip_text("}"),
        Token::Directive("pragma") => lexer.skip_statement(),
        Token::Directive("entry" | "func") => function(lexer, linkage, module)?,
        Token::Directive("file") => {
            lexer.advance();
            let number = lexer.integer()?;
            let Token::Text(path) = lexer.token else {
                return Err(lexer.error("a file's name"));
            };
            module.sources.add_file(number, &unescape(path));
            lexer.skip_text("\n");
        }
        Token::Directive("alias") => {
            lexer.advance();
            let alias = lexer.word()?.to_owned();
            lexer.expect(",")?;
            module.aliases.push((alias, lexer.word()?.to_owned()));
            lexer.expect(";")?;
        }
        _ => return Err(lexer.error("a declaration")),
    }
    Ok(())
}

fn function(lexer: &mut Lexer, linkage: Linkage, module: &mut Module) -> Parsed<()> {
    let is_kernel = lexer.advance() == Token::Directive("entry");
    if lexer.token == Token::Directive("attribute") {
        lexer.skip_text("))");
    }
    let mut variables = parameters(lexer)?;
    let result_count = variables.len();
    let name = lexer.word()?.to_owned();
    variables.extend(parameters(lexer)?);
    let mut function = Function {
        name,
        linkage,
        is_kernel,
        result_count,
        param_count: variables.len() - result_count,
        variables,
        ..Function::default()
    };
    while !lexer.eat(b'{') {
        match lexer.advance() {
            Token::Mark(b';') => return Ok(()),
            Token::End => return Err(lexer.error("a function's body")),
            Token::Directive("pragma") => lexer.skip_statement(),
            Token::Directive("reqntid") => function.required_block = Some(extents(lexer)?),
            Token::Directive("maxntid") => {
                function.max_threads = extents(lexer)?.into_iter().reduce(u32::saturating_mul);
            }
            _ => {}
        }
    }
    body::parse(lexer, &mut function, &mut module.sources)?;
    module.functions.push(function);
    Ok(())
}

fn extents(lexer: &mut Lexer) -> Parsed<[u32; 3]> {
    let mut extents = [1; 3];
    for extent in &mut extents {
        *extent = lexer.integer()?;
        if !lexer.eat(b',') {
            break;
        }
    }
    Ok(extents)
}

fn parameters(lexer: &mut Lexer) -> Parsed<Vec<Variable>> {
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
