//! Syntactic queries on a field's type.

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{GenericArgument, Generics, PathArguments, Type};

/// Whether `ty` refers to a type or const parameter of `generics`.
pub fn contains_parameter(ty: &Type, generics: &Generics) -> bool {
    let mut finder = ParameterFinder { generics, is_found: false };
    finder.visit_type(ty);
    finder.is_found
}

struct ParameterFinder<'a> {
    generics: &'a Generics,
    is_found: bool,
}

impl Visit<'_> for ParameterFinder<'_> {
    fn visit_path(&mut self, path: &syn::Path) {
        if let Some(first) = path.segments.first() {
            self.is_found |= self.generics.type_params().any(|parameter| parameter.ident == first.ident);
            self.is_found |= self.generics.const_params().any(|parameter| parameter.ident == first.ident);
        }
        visit::visit_path(self, path);
    }
}

/// Whether `ty` is named like an instant of jiff or chrono, or like an option of one.
pub fn may_be_utc_time(ty: &Type) -> bool {
    let segment = match ty {
        Type::Group(group) => return may_be_utc_time(&group.elem),
        Type::Path(path) if let Some(segment) = path.path.segments.last() => segment,
        _ => return false,
    };
    match &segment.arguments {
        PathArguments::AngleBracketed(arguments) if segment.ident == "Option" => {
            matches!(arguments.args.first(), Some(GenericArgument::Type(inner)) if may_be_utc_time(inner))
        }
        _ => segment.ident == "Timestamp" || segment.ident == "DateTime",
    }
}

/// Whether `ty` contains a lifetime or a reference.
pub fn contains_lifetime(ty: &Type) -> bool {
    let mut finder = LifetimeFinder { is_found: false };
    finder.visit_type(ty);
    finder.is_found
}

struct LifetimeFinder {
    is_found: bool,
}

impl Visit<'_> for LifetimeFinder {
    fn visit_lifetime(&mut self, _: &syn::Lifetime) {
        self.is_found = true;
    }

    fn visit_type_reference(&mut self, _: &syn::TypeReference) {
        self.is_found = true;
    }

    // The arguments of a macro have no grammar, so syn leaves them as tokens.
    fn visit_macro(&mut self, invocation: &syn::Macro) {
        self.is_found |= contains_lifetime_token(invocation.tokens.clone());
    }
}

pub fn contains_lifetime_token(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Punct(punct) => matches!(punct.as_char(), '\'' | '&'),
        TokenTree::Group(group) => contains_lifetime_token(group.stream()),
        TokenTree::Ident(_) | TokenTree::Literal(_) => false,
    })
}

#[cfg(test)]
mod tests {
    use syn::parse_quote;

    use super::*;

    #[test]
    fn contains_lifetime_finds_nested_lifetimes_and_references() {
        assert!(contains_lifetime(&parse_quote!(Vec<Cow<'a, str>>)));
        assert!(contains_lifetime(&parse_quote!(fn(&str))));
        assert!(contains_lifetime(&parse_quote!(list![(&'a str, u8)])));
    }

    #[test]
    fn contains_lifetime_ignores_const_expressions() {
        assert!(!contains_lifetime(&parse_quote!(Delimited<'#'>)));
        assert!(!contains_lifetime(&parse_quote!([u8; LEN & 7])));
    }
}
