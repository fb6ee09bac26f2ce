//! What the reader needs from tree-sitter's nodes.

use tree_sitter::{Node, Parser, Tree};

use crate::geometry::launch::Lines;

pub fn parse(text: &str) -> Tree {
    let mut parser = Parser::new();
    let language = tree_sitter_cuda::LANGUAGE.into();
    parser
        .set_language(&language)
        .expect("the grammar fits this tree-sitter");
    parser.parse(text, None).expect("nothing cancels the parse")
}

pub fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).collect()
}

pub fn field<'a>(node: Node<'a>, name: &str) -> Option<Node<'a>> {
    node.child_by_field_name(name)
}

pub fn fields<'a>(node: Node<'a>, name: &str) -> Vec<Node<'a>> {
    node.children_by_field_name(name, &mut node.walk())
        .collect()
}

pub fn lines(node: Node) -> Lines {
    node.start_position().row..=node.end_position().row
}

/// A declarator, taken apart.
#[derive(Default)]
pub struct Declarator<'a> {
    pub name: Option<Node<'a>>,
    pub pointers: usize,
    /// The size between each pair of brackets.
    pub sizes: Vec<Option<Node<'a>>>,
    pub is_reference: bool,
    pub parameters: Option<Node<'a>>,
    pub value: Option<Node<'a>>,
}

impl<'a> Declarator<'a> {
    pub fn of(mut next: Option<Node<'a>>) -> Self {
        let mut parts = Self::default();
        while let Some(node) = next {
            next = field(node, "declarator").or_else(|| field(node, "name"));
            match node.kind() {
                "init_declarator" => parts.value = field(node, "value"),
                "pointer_declarator" => parts.pointers += 1,
                "array_declarator" => parts.sizes.push(field(node, "size")),
                "function_declarator" => parts.parameters = field(node, "parameters"),
                "reference_declarator" => (parts.is_reference, next) = (true, node.named_child(0)),
                "parenthesized_declarator" => next = node.named_child(0),
                _ => parts.name = Some(node),
            }
        }
        parts
    }

    pub fn indirections(&self) -> usize {
        self.pointers + self.sizes.len()
    }
}
