//! Parses a function's body, and resolves the names that its nested scopes declare.

use std::collections::HashMap;

use super::lexer::{Lexer, Parsed, Token};
use super::variables::variables;
use super::{Function, Instruction, Linkage, Operand, Position, SourceMap, Type, bulk};

#[derive(Default)]
struct Scope<'a> {
    parent: Option<usize>,
    names: HashMap<String, Operand>,
    /// `%r<100>` declares a family, whose members get a register when first used.
    families: HashMap<&'a str, Type>,
    labels: HashMap<&'a str, usize>,
    jump_tables: HashMap<&'a str, Vec<&'a str>>,
}

struct Body<'a, 'f> {
    function: &'f mut Function,
    scopes: Vec<Scope<'a>>,
    scope: usize,
    position: Option<Position>,
    /// Each branch's index and scope. Its label may come later.
    branches: Vec<(usize, usize)>,
}

/// Parses from just after the opening brace. Returns the index of the instruction at each label.
pub fn parse<'a>(
    lexer: &mut Lexer<'a>,
    function: &mut Function,
    sources: &mut SourceMap,
) -> Parsed<impl Iterator<Item = (&'a str, usize)> + use<'a>> {
    let mut scope = Scope::default();
    for (index, variable) in function.variables.iter().enumerate() {
        let name = variable.name.clone();
        scope.names.insert(name, Operand::Variable(index));
    }
    let mut body = Body {
        function,
        scopes: vec![scope],
        scope: 0,
        position: None,
        branches: Vec::new(),
    };
    loop {
        if !lexer.eat(b'}') {
            body.statement(lexer, sources)?;
        } else if let Some(parent) = body.scopes[body.scope].parent {
            body.scope = parent;
        } else {
            body.push(None, "ret", Vec::new());
            body.resolve_branches();
            return Ok(body.scopes.into_iter().flat_map(|scope| scope.labels));
        }
    }
}

impl<'a> Body<'a, '_> {
    fn statement(&mut self, lexer: &mut Lexer<'a>, sources: &mut SourceMap) -> Parsed<()> {
        if let Some(space) = lexer.directive() {
            for variable in variables(lexer, Linkage::Private, space)? {
                let operand = Operand::Variable(self.function.variables.len());
                let names = &mut self.scopes[self.scope].names;
                names.insert(variable.name.clone(), operand);
                self.function.variables.push(variable);
            }
            return Ok(());
        }
        match lexer.advance() {
            Token::Mark(b';') => {}
            Token::Mark(b'{') => {
                let parent = Some(std::mem::replace(&mut self.scope, self.scopes.len()));
                self.scopes.push(Scope {
                    parent,
                    ..Scope::default()
                });
            }
            Token::Directive("loc") => self.location(lexer, sources)?,
            Token::Directive("reg") => self.registers(lexer)?,
            Token::Directive(_) => lexer.skip_statement(),
            Token::Mark(b'@') => {
                let guard = self.operand(lexer)?;
                let name = lexer.word()?;
                self.instruction(lexer, Some(guard), name);
            }
            Token::Word(label) if lexer.eat(b':') => self.label(lexer, label)?,
            Token::Word(name) => self.instruction(lexer, None, name),
            _ => return Err(lexer.error("an instruction before this")),
        }
        Ok(())
    }

    fn location(&mut self, lexer: &mut Lexer, sources: &mut SourceMap) -> Parsed<()> {
        let point = |lexer: &mut Lexer| Ok([lexer.integer()?, lexer.integer()?, lexer.integer()?]);
        let here = point(lexer)?;
        let mut inlined_at = None;
        while lexer.eat(b',') {
            if lexer.word()? == "inlined_at" {
                inlined_at = Some(point(lexer)?);
            } else {
                lexer.advance();
                lexer.addend()?;
            }
        }
        let position = sources.add(here, inlined_at);
        // Line 0 marks code that the compiler made up, which belongs with what came before it.
        if here[1] != 0 {
            self.position = Some(position);
            self.function.position.get_or_insert(position);
        }
        Ok(())
    }

    fn registers(&mut self, lexer: &mut Lexer<'a>) -> Parsed<()> {
        let Some(ty) = lexer.directive() else {
            // A vector register. The instructions that name it are unsupported.
            lexer.skip_statement();
            return Ok(());
        };
        let declared = lexer.list(";", |lexer| {
            let name = lexer.word()?;
            if lexer.eat(b'<') {
                lexer.list(">", Lexer::integer::<u32>)?;
                self.scopes[self.scope].families.insert(name, ty);
            } else {
                self.new_register(self.scope, name, ty);
            }
            Ok(())
        });
        declared.map(drop)
    }

    fn new_register(&mut self, scope: usize, name: &str, ty: Type) -> Operand {
        let mut register = || {
            self.function.registers.push(ty.width());
            Operand::Register(self.function.registers.len() - 1)
        };
        let operand = match ty {
            Type::B128 => Operand::Vector(vec![register(), register()]),
            _ => register(),
        };
        let names = &mut self.scopes[scope].names;
        names.insert(name.to_owned(), operand.clone());
        operand
    }

    fn label(&mut self, lexer: &mut Lexer<'a>, name: &'a str) -> Parsed<()> {
        let scope = &mut self.scopes[self.scope];
        if lexer.token == Token::Directive("branchtargets") {
            lexer.advance();
            scope
                .jump_tables
                .insert(name, lexer.list(";", Lexer::word)?);
        } else {
            scope.labels.insert(name, self.function.body.len());
        }
        Ok(())
    }

    fn instruction(&mut self, lexer: &mut Lexer<'a>, guard: Option<Operand>, first: &str) {
        let mut name = first.to_owned();
        while let Token::Directive(modifier) = lexer.token {
            name.extend([".", modifier]);
            lexer.advance();
        }
        let operands = lexer.list(";", |lexer| self.operand(lexer));
        let operands = operands.unwrap_or_else(|_| {
            lexer.skip_statement();
            vec![Operand::Unknown]
        });
        self.push(guard, name, operands);
    }

    fn push(&mut self, guard: Option<Operand>, name: impl Into<String>, operands: Vec<Operand>) {
        let instruction = Instruction {
            guard,
            name: name.into(),
            operands,
            position: self.position,
        };
        if matches!(instruction.opcode(), "bra" | "brx") {
            self.branches.push((self.function.body.len(), self.scope));
        }
        if !bulk::expand(&instruction, self.function) {
            self.function.body.push(instruction);
        }
    }

    fn operand(&mut self, lexer: &mut Lexer<'a>) -> Parsed<Operand> {
        let operand = if lexer.eat(b'!') {
            Operand::Not(Box::new(self.operand(lexer)?))
        } else if lexer.eat(b'{') {
            Operand::Vector(lexer.list("}", |lexer| self.operand(lexer))?)
        } else if lexer.eat(b'(') {
            Operand::List(lexer.list(")", |lexer| self.operand(lexer))?)
        } else if lexer.eat(b'[') {
            let base = Box::new(self.atom(lexer)?);
            let address = match lexer.eat(b',') {
                true => Operand::Texel(base, Box::new(self.operand(lexer)?)),
                false => Operand::Offset(base, lexer.addend()?),
            };
            lexer.expect("]").map(|()| address)?
        } else {
            match (self.atom(lexer)?, lexer.addend()?) {
                (atom, 0) => atom,
                (atom, addend) => Operand::Offset(Box::new(atom), addend),
            }
        };
        if lexer.eat(b'|') {
            return Ok(Operand::List(vec![operand, self.atom(lexer)?]));
        }
        Ok(operand)
    }

    fn atom(&mut self, lexer: &mut Lexer<'a>) -> Parsed<Operand> {
        match lexer.token {
            Token::Word(_) => Ok(self.resolve(lexer.word()?)),
            _ => lexer.literal(),
        }
    }

    fn resolve(&mut self, name: &str) -> Operand {
        let family = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let mut next = Some(self.scope);
        while let Some(index) = next {
            let scope = &self.scopes[index];
            if let Some(operand) = scope.names.get(name) {
                return operand.clone();
            }
            if family != name
                && let Some(&ty) = scope.families.get(family)
            {
                return self.new_register(index, name, ty);
            }
            next = scope.parent;
        }
        match name {
            "_" => Operand::Discard,
            "WARP_SZ" => Operand::Integer(32),
            _ => Operand::Symbol(name.to_owned()),
        }
    }

    fn resolve_branches(&mut self) {
        for &(index, scope) in &self.branches {
            if let Some(operand) = self.function.body[index].operands.last_mut()
                && let Operand::Symbol(name) = operand
                && let Some(targets) = targets(&self.scopes, scope, name)
            {
                *operand = Operand::Targets(targets);
            }
        }
    }
}

fn targets(scopes: &[Scope], innermost: usize, name: &str) -> Option<Vec<usize>> {
    let visible = || {
        std::iter::successors(Some(&scopes[innermost]), |scope| {
            scope.parent.map(|parent| &scopes[parent])
        })
    };
    let label = |name: &str| visible().find_map(|scope| scope.labels.get(name).copied());
    match visible().find_map(|scope| scope.jump_tables.get(name)) {
        Some(table) => table.iter().map(|name| label(name)).collect(),
        None => label(name).map(|target| vec![target]),
    }
}
