//! The single description of how a field is stored. Every generated read, write, path and key uses it.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use serde_derive_internals::attr as serde_attr;
use syn::spanned::Spanned as _;

use crate::parse::{Builtin, Encoding, FieldAttrs, Spanned};

/// One stored representation of a field's value.
#[derive(Clone)]
pub enum Form {
    Builtin(Spanned<Builtin>),
    /// Serde's representation. An absent function means the type's own implementation.
    Serde {
        serialize: Option<syn::ExprPath>,
        deserialize: Option<syn::ExprPath>,
    },
}

/// What a read returns if the attribute is absent.
#[derive(Clone)]
pub enum Absence {
    /// `None` for an option, an empty collection for a set, and otherwise an error.
    ByType,
    /// `Default::default()`.
    TypeDefault,
    Function(syn::ExprPath),
    /// The expression of `skip_default`, which always has the same value.
    Constant(TokenStream),
    /// The field of the container's `#[serde(default)]` value.
    ContainerDefault,
    /// An error, even for an option or a set.
    Error,
}

/// A field's encoding, adapter, default and omission rule, resolved from its attributes.
pub struct FieldCodec {
    /// The form that is written.
    pub current: Form,
    /// The other forms that are read: those in `accept`, and then the one that the encoding replaced.
    pub legacy: Vec<Form>,
    /// The span of the attribute that makes the field a set, if it is one.
    pub set: Option<Span>,
    /// Whether the field has `accept(set)`.
    pub accepts_set: bool,
    pub scale: Option<usize>,
    pub is_migrated: bool,
    pub absence: Absence,
    /// Whether `None` or an empty set is omitted. Otherwise it is written as `NULL`.
    pub omits_empty: bool,
    /// Whether the field is in an untagged variant.
    pub is_untagged: bool,
    /// Whether the field is itself a key of an index, and not of the table.
    pub is_index_key: bool,
    pub skip_if: Option<syn::ExprPath>,
    pub compress: Option<Adoption>,
    pub skip_default: Option<Adoption>,
    pub key_only: Option<Adoption>,
    /// For `key_only`, the key attribute whose template contains the field.
    pub key_position: Option<KeyPosition>,
}

/// Whether a field writes a form, or only reads it.
#[derive(Clone, Copy, PartialEq)]
pub enum Adoption {
    Written,
    Accepted,
}

impl Adoption {
    fn resolve<T>(written: &Option<T>, accepted: &Option<T>) -> Option<Adoption> {
        written.as_ref().map(|_| Adoption::Written).or(accepted.as_ref().map(|_| Adoption::Accepted))
    }
}

#[derive(Clone, Copy)]
pub struct KeyPosition {
    pub body_id: usize,
    /// An index into `Keys::attributes`.
    pub key_index: usize,
    /// The index of the field among the key's placeholders.
    pub part_index: usize,
}

/// What a field's codec depends on besides the field's own attributes.
#[derive(Clone, Copy)]
pub struct CodecContext<'a> {
    pub has_default: bool,
    pub is_migrated: bool,
    /// Whether the field is in an untagged variant, where its presence identifies the variant.
    pub is_untagged: bool,
    /// The name that replaces `Self` in paths, unless the type is generic.
    pub self_ident: Option<&'a syn::Ident>,
    pub crate_path: Option<&'a syn::Path>,
}

impl CodecContext<'_> {
    /// Returns `path` in a form that is also valid outside an impl of the type.
    pub fn resolve_path(&self, path: &syn::ExprPath) -> syn::ExprPath {
        let mut resolved = path.clone();
        if let Some(ident) = self.self_ident
            && resolved.path.segments[0].ident == "Self"
        {
            resolved.path.segments[0].ident = ident.clone();
        }
        resolved
    }

    /// Returns the name of the library's module if `#[serde(with)]` names one, as in `dynojson::ttl`.
    fn find_library_module(&self, serde: &serde_attr::Field) -> Option<(String, Span)> {
        let get_module = |function: &syn::ExprPath| {
            let [.., library, module, _] = Vec::from_iter(&function.path.segments)[..] else { return None };
            let crate_alias = self.crate_path.and_then(|path| path.segments.last());
            let is_library =
                library.ident == "dynojson" || crate_alias.is_some_and(|name| name.ident == library.ident);
            is_library.then(|| module.ident.to_string())
        };
        let serialize = serde.serialize_with()?;
        let module = get_module(serialize)?;
        if get_module(serde.deserialize_with()?)? != module {
            return None;
        }
        Some((module, serialize.span()))
    }
}

impl FieldCodec {
    pub fn resolve(serde: &serde_attr::Field, dyno: &FieldAttrs, context: CodecContext<'_>) -> FieldCodec {
        let mut set = dyno.set;
        let mut serde_form = Form::Serde {
            serialize: serde.serialize_with().map(|path| context.resolve_path(path)),
            deserialize: serde.deserialize_with().map(|path| context.resolve_path(path)),
        };
        match context.find_library_module(serde) {
            Some((module, span)) if module == "set" && dyno.encoding.is_none() => {
                set = Some(span);
                serde_form = Form::PLAIN;
            }
            Some((module, span)) if let Some(value) = Builtin::from_name(&module) => {
                serde_form = Form::Builtin(Spanned { value, span });
            }
            _ => {}
        }

        let has_accept = !dyno.accepted.is_empty() || dyno.accepts_set.is_some();
        let is_migrated = dyno.migrated.is_some() || context.is_migrated && !has_accept;
        let mut legacy: Vec<_> = dyno.accepted.iter().copied().map(Form::Builtin).collect();
        let current = match &dyno.encoding {
            Some(Spanned { value: Encoding::With(module), .. }) => Form::Serde {
                serialize: Some(syn::parse_quote!(#module::serialize)),
                deserialize: Some(syn::parse_quote!(#module::deserialize)),
            },
            Some(Spanned { value: Encoding::Builtin(value), span }) => {
                // A built-in encoding already reads the type's own representation.
                if !is_migrated && !serde_form.is_plain() && serde_form.as_builtin() != Some(*value) {
                    legacy.push(serde_form);
                }
                Form::Builtin(Spanned { value: *value, span: *span })
            }
            None => serde_form,
        };

        let (written, accepted) = (&dyno.savings, &dyno.accepted_savings);
        let skip_default = written.skip_default.as_ref().or(accepted.skip_default.as_ref());
        let absence = match serde.default() {
            default if let Some(attribute) = skip_default => {
                resolve_constant_default(attribute, default, context)
            }
            serde_attr::Default::Default => Absence::TypeDefault,
            serde_attr::Default::Path(path) => Absence::Function(context.resolve_path(path)),
            serde_attr::Default::None if context.has_default => Absence::ContainerDefault,
            serde_attr::Default::None
                if context.is_untagged && set.is_some() || is_required_option(serde) =>
            {
                Absence::Error
            }
            serde_attr::Default::None => Absence::ByType,
        };
        // An adapter decides how `None` is written.
        let omits_empty = matches!(absence, Absence::ByType | Absence::TypeDefault)
            && dyno.null.is_none()
            && !context.is_untagged
            && (set.is_some() || !current.has_serialize_function());
        FieldCodec {
            current,
            legacy,
            set,
            accepts_set: dyno.accepts_set.is_some(),
            scale: dyno.scale.map(|scale| scale.value),
            is_migrated,
            absence,
            omits_empty,
            is_untagged: context.is_untagged,
            is_index_key: false,
            skip_if: serde.skip_serializing_if().map(|path| context.resolve_path(path)),
            compress: Adoption::resolve(&written.compress, &accepted.compress),
            skip_default: Adoption::resolve(&written.skip_default, &accepted.skip_default),
            key_only: Adoption::resolve(&written.key_only, &accepted.key_only),
            key_position: None,
        }
    }

    /// Whether the field writes or accepts `compress`, `skip_default` or `key_only`.
    pub fn has_saving(&self) -> bool {
        self.compress.or(self.skip_default).or(self.key_only).is_some()
    }

    /// Records that the field is an index key. DynamoDB rejects `NULL` there, so `None` is omitted.
    pub fn mark_index_key(&mut self) {
        self.is_index_key = true;
        self.omits_empty = true;
        if let Absence::Error = self.absence {
            self.absence = Absence::ByType;
        }
    }

    /// Whether the stored value is what the field's type serializes as.
    pub fn is_plain(&self) -> bool {
        self.current.is_plain() && self.legacy.is_empty() && !self.reads_set() && self.compress.is_none()
    }

    /// Whether the field writes or accepts a set.
    pub fn reads_set(&self) -> bool {
        self.set.is_some() || self.accepts_set
    }

    /// Whether a read accepts more than one form, as it does for every built-in encoding and set.
    pub fn has_alternative_form(&self) -> bool {
        self.current.as_builtin().is_some() || !self.legacy.is_empty() || self.reads_set()
    }

    pub fn has_default(&self) -> bool {
        !matches!(self.absence, Absence::ByType | Absence::Error)
    }

    /// Whether the field may be the table's TTL attribute, whose name must not be shortened.
    pub fn may_be_ttl(&self) -> bool {
        match &self.current {
            Form::Builtin(builtin) => builtin.value == Builtin::Ttl,
            Form::Serde { serialize, .. } => serialize
                .as_ref()
                .and_then(|function| function.path.segments.iter().nth_back(1))
                .is_some_and(|module| module.ident == "ttl"),
        }
    }

    /// Returns an identifier for the current form, which the library compares between two fields.
    ///
    /// It is text because the fields may belong to different types, and so to different runs of the derive.
    pub fn describe_current_form(&self) -> String {
        let form = match &self.current {
            Form::Builtin(builtin) => format!("{:?}", builtin.value),
            Form::Serde { serialize, .. } => serialize.to_token_stream().to_string(),
        };
        if self.set.is_some() { format!("{form} set") } else { form }
    }
}

/// Returns the default of a field with `skip_default`. A function or an expression is evaluated at compile time.
fn resolve_constant_default(
    attribute: &Spanned<Option<syn::Expr>>,
    serde_default: &serde_attr::Default,
    context: CodecContext<'_>,
) -> Absence {
    let span = attribute.span;
    Absence::Constant(match (&attribute.value, serde_default) {
        (Some(text @ syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(_), .. })), _) => {
            quote_spanned!(span=> ::core::convert::From::from(#text))
        }
        (Some(value), _) => quote_spanned!(span=> (const { #value })),
        (None, serde_attr::Default::Path(function)) => {
            let function = context.resolve_path(function);
            quote_spanned!(span=> (const { #function() }))
        }
        (None, _) => return Absence::TypeDefault,
    })
}

impl Form {
    pub const PLAIN: Form = Form::Serde { serialize: None, deserialize: None };

    pub fn as_builtin(&self) -> Option<Builtin> {
        if let Form::Builtin(builtin) = self { Some(builtin.value) } else { None }
    }

    pub fn is_plain(&self) -> bool {
        match self {
            Form::Builtin(_) => false,
            Form::Serde { serialize, deserialize } => {
                serialize.is_none() && deserialize.as_ref().is_none_or(is_serde_borrow_helper)
            }
        }
    }

    pub fn has_serialize_function(&self) -> bool {
        matches!(self, Form::Serde { serialize: Some(_), .. })
    }
}

/// Whether `function` is the private one with which serde reads a `#[serde(borrow)] Cow`.
pub fn is_serde_borrow_helper(function: &syn::ExprPath) -> bool {
    function.path.segments[0].ident == "_serde"
}

/// Whether the field has `deserialize_with = "Option::deserialize"`, serde's idiom for a required option.
fn is_required_option(serde: &serde_attr::Field) -> bool {
    serde.deserialize_with().is_some_and(|function| {
        // In `<Option<T>>::deserialize`, the type is not a segment of the path.
        let mut segments = Vec::new();
        if let Some(qualifier) = &function.qself
            && let syn::Type::Path(owner) = &*qualifier.ty
        {
            segments.extend(&owner.path.segments);
        }
        segments.extend(&function.path.segments);
        let [.., owner, name] = segments[..] else { return false };
        name.ident == "deserialize" && (owner.ident == "Option" || owner.ident == "Deserialize")
    })
}
