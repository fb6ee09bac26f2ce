//! Parses what stands outside a function's body.

use super::lexer::{Lexer, Parsed, Token, unescape};
use super::variables::{parameters, variables};
use super::{DebugSections, Function, Linkage, Module, body};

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
    super::volatile::make_plain_if_asked(&mut module);
    Ok(module)
}

fn directive(lexer: &mut Lexer, linkage: Linkage, module: &mut Module) -> Parsed<()> {
    match lexer.token {
        Token::Directive("version" | "address_size") => lexer.skip_text("\n"),
        Token::Directive("target") => {
            lexer.advance();
            while let Token::Word(_) | Token::Mark(b',') = lexer.token {
                if lexer.advance() == Token::Word("debug") {
                    module.debug = Some(DebugSections::default());
                }
            }
        }
        Token::Directive("section") => match &mut module.debug {
            Some(debug) => section(lexer, debug)?,
            None => lexer.skip_text("}"),
        },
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
    let labels = body::parse(lexer, &mut function, &mut module.sources)?;
    if let Some(debug) = &mut module.debug {
        debug.add_function(&function.name, labels);
    }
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

/// Parses from `.section`. The sections follow the functions whose labels they name.
fn section(lexer: &mut Lexer, debug: &mut DebugSections) -> Parsed<()> {
    lexer.advance();
    let Token::Directive(name) = lexer.token else {
        return Err(lexer.error("a section's name"));
    };
    lexer.advance();
    lexer.expect("{")?;
    let mut bytes = Vec::new();
    while !lexer.eat(b'}') {
        let size = match lexer.advance() {
            Token::Directive("b8") => 1,
            Token::Directive("b16") => 2,
            Token::Directive("b32") => 4,
            Token::Directive("b64") => 8,
            Token::Word(label) if lexer.eat(b':') => {
                debug.labels.insert(label.to_owned(), bytes.len() as u64);
                continue;
            }
            _ => return Err(lexer.error("a section's data before this")),
        };
        loop {
            bytes.extend(&datum(lexer, debug)?.to_le_bytes()[..size]);
            if !lexer.eat(b',') {
                break;
            }
        }
    }
    debug.sections.insert(name.to_owned(), bytes);
    Ok(())
}

fn datum(lexer: &mut Lexer, debug: &mut DebugSections) -> Parsed<u64> {
    let base = match lexer.token {
        // The start of another section.
        Token::Directive(_) => 0,
        Token::Word(name) => debug.address(name),
        _ => return lexer.integer::<i64>().map(i64::cast_unsigned),
    };
    lexer.advance();
    Ok(base.wrapping_add_signed(lexer.addend()?))
}
