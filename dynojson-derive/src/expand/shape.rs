//! Generates the type's shape: the constant description of its stored form, which the library uses for
//! `SIZE`, expressions and compile-time checks.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use serde_derive_internals::ast::Style;
use syn::{GenericArgument, LitStr, PathArguments, Type, parse_quote};

use super::codec::{can_decode, generate_codec};
use super::generics::{ImplHeader, generate_self_type};
use super::savings::generate_form_initializers;
use crate::ast::codec::{Absence, Adoption, Form};
use crate::ast::keys::{KeyAttribute, KeySource};
use crate::ast::{Body, Data, EntityTag, Field, Input, Names, Tagging, Variant};
use crate::parse::{Builtin, Spanned};

/// Returns the impls of `Dyno` and of the traits that provide the shape.
pub fn generate_shape_impls(input: &Input<'_>) -> TokenStream {
    let generator = ShapeGenerator { input, depth: quote!(__D::Predecessor), includes_functions: true };
    let body = generator.generate_type_body();
    let keys = match &input.data {
        Data::Struct(body) => generate_keys_reference(input, None, body),
        Data::Enum(_) => quote!(&__dj::Keys::NONE),
    };
    let name = input.ident().to_string();
    let header = ImplHeader::for_shape(input);
    let shaped_impl = header.generate_impl(
        quote!(__dj::Shaped),
        quote! { type AtDepth<__D: __dj::Depth> = __D::UnlessZero<Self>; },
    );
    let dyno_impl = header.generate_impl(quote!(__dynojson::Dyno), TokenStream::new());
    let layout_impl = header.with_parameter(parse_quote!(__D: __dj::Depth)).generate_impl(
        quote!(__dj::ShapeAtDepth<__D>),
        quote!(const SHAPE: __dj::Shape = __dj::Shape::Derived(&__dj::Derived::new::<Self, __D>(#name, #body).with_keys(#keys));),
    );

    // The impl below has no bounds, so for a generic type it cannot use `layout_impl`.
    let schema = if input.is_generic() {
        let body = ShapeGenerator::deep(input).generate_type_body();
        quote!(__dj::Schema { body: #body, keys: #keys })
    } else {
        quote!(__dj::Schema::from_shape(__dj::ShapeOf::<Self, __dj::MaxDepth>::SHAPE))
    };
    let (parameters, _, where_clause) = input.original.generics.split_for_impl();
    let self_type = generate_self_type(input);
    quote! {
        #shaped_impl #dyno_impl #layout_impl

        #[automatically_derived]
        impl #parameters __dj::Described for #self_type #where_clause { const SCHEMA: __dj::Schema = #schema; }
    }
}

/// Whether `keys` generates a `Keys` constant for `body`, which belongs to the struct or to `variant`.
pub fn has_keys_constant(input: &Input<'_>, variant: Option<&Variant<'_>>, body: &Body<'_>) -> bool {
    !body.keys.is_empty() || variant.is_none() && input.get_entity_tag(None, body).is_some()
}

/// Returns the name of the `Keys` constant of `body`.
pub fn get_keys_ident(body: &Body<'_>) -> Ident {
    format_keys_ident(body.id)
}

pub fn format_keys_ident(body_id: usize) -> Ident {
    format_ident!("__KEYS{body_id}")
}

fn generate_keys_reference(input: &Input<'_>, variant: Option<&Variant<'_>>, body: &Body<'_>) -> TokenStream {
    if has_keys_constant(input, variant, body) {
        get_keys_ident(body).into_token_stream()
    } else {
        quote!(&__dj::Keys::NONE)
    }
}

pub fn generate_entity_tag(EntityTag { name, values }: &EntityTag) -> TokenStream {
    quote!(__dj::EntityTag { name: #name, values: &[#(#values),*] })
}

fn generate_newtype_body(shape: TokenStream) -> TokenStream {
    quote!(__dj::Body::Newtype(&__dj::Field { shape: #shape, ..__dj::Field::PLAIN }))
}

fn generate_names(rust_name: &str, Names { serde_name, accepted }: &Names) -> TokenStream {
    quote!(__dj::Names { ident: #rust_name, serde_name: #serde_name, accepted: &[#(#accepted),*] })
}

/// Where a field occurs in its parent.
#[derive(Clone, Copy, PartialEq)]
pub enum FieldPosition {
    InRecord,
    /// In a tuple, a newtype or a key, where it has no attribute name.
    Unnamed,
}

/// Generates constant expressions for the types in the library's `schema` module.
pub struct ShapeGenerator<'a> {
    input: &'a Input<'a>,
    /// The type-level depth limit for the shapes of nested types, which terminates recursion.
    depth: TokenStream,
    /// Whether to include the function pointers that are only called at run time.
    includes_functions: bool,
}

impl<'a> ShapeGenerator<'a> {
    /// Creates a generator whose shapes include nested derived types.
    pub fn deep(input: &'a Input<'a>) -> Self {
        ShapeGenerator { input, depth: quote!(__dj::MaxDepth), includes_functions: false }
    }

    /// Creates a generator whose shapes exclude nested derived types, which compiles faster.
    pub fn shallow(input: &'a Input<'a>) -> Self {
        ShapeGenerator { input, depth: quote!(__dj::Zero), includes_functions: false }
    }

    /// Returns the `Body` of the input type.
    fn generate_type_body(&self) -> TokenStream {
        if let Some(target) = self.input.serde.type_into() {
            return generate_newtype_body(self.generate_type_shape(target));
        }
        match &self.input.data {
            Data::Struct(body) => self.generate_body(body, None),
            Data::Enum(variants) => {
                let serialized = variants.iter().filter(|variant| !variant.serde.skip_serializing());
                let variants = serialized.map(|variant| self.generate_variant(variant));
                quote!(__dj::Body::Enum(&[#(#variants),*]))
            }
        }
    }

    fn generate_variant(&self, variant: &Variant<'_>) -> TokenStream {
        let tagging = match self.input.get_tagging(variant) {
            Tagging::External => quote!(__dj::Tagging::External),
            Tagging::Internal { tag } => quote!(__dj::Tagging::Internal(#tag)),
            Tagging::Adjacent { tag, content } => quote!(__dj::Tagging::Adjacent(#tag, #content)),
            Tagging::Untagged => quote!(__dj::Tagging::Untagged),
        };
        let body = match variant.serde.serialize_with() {
            Some(_) => generate_newtype_body(quote!(__dj::Shape::Foreign)),
            None if variant.serializes_as_unit() => quote!(__dj::Body::Unit),
            None => self.generate_body(&variant.body, Some(variant)),
        };
        let names = generate_names(&variant.ident.to_string(), &variant.names);
        let keys = generate_keys_reference(self.input, Some(variant), &variant.body);
        let is_migrated = self.input.dyno.migrated.is_some();
        quote!(__dj::Variant { names: #names, tagging: #tagging, body: #body, keys: #keys, is_migrated: #is_migrated })
    }

    fn generate_body(&self, body: &Body<'_>, variant: Option<&Variant<'_>>) -> TokenStream {
        if let Some(field) = body.get_wrapped_field() {
            let field = self.generate_field(field, FieldPosition::Unnamed);
            return quote!(__dj::Body::Newtype(&#field));
        }
        match body.style {
            Style::Unit => quote!(__dj::Body::Unit),
            Style::Struct => {
                let fields = self.generate_record_fields(body, variant, |field| {
                    self.generate_field(field, FieldPosition::InRecord)
                });
                quote!(__dj::Body::Record(#fields))
            }
            Style::Tuple | Style::Newtype => {
                let fields =
                    body.serialized_fields().map(|field| self.generate_field(field, FieldPosition::Unnamed));
                quote!(__dj::Body::Tuple(&[#(#fields),*]))
            }
        }
    }

    /// Returns a slice of `Field`: the unskipped fields of `body` as `generate_field` describes them,
    /// followed by entries for the tag, the reserved names and the computed keys.
    pub fn generate_record_fields(
        &self,
        body: &Body<'_>,
        variant: Option<&Variant<'_>>,
        generate_field: impl Fn(&Field<'_>) -> TokenStream,
    ) -> TokenStream {
        let mut fields: Vec<_> = body.unskipped_fields().map(generate_field).collect();
        if variant.is_none()
            && let Some(tag) = self.input.get_internal_tag(None)
        {
            let value = self.input.serde_name();
            let names = quote!(__dj::Names { ident: #tag, serde_name: #tag, accepted: &[#tag] });
            fields.push(quote!(__dj::Field { names: #names, shape: __dj::Shape::from_literal(#value), absence: __dj::Absence::Empty, ..__dj::Field::PLAIN }));
        }
        let reserved = &self.input.dyno.reserved;
        if !reserved.is_empty() {
            let names = quote!(__dj::Names { accepted: &[#(#reserved),*], ..__dj::Names::NONE });
            fields.push(
                quote!(__dj::Field { names: #names, role: __dj::Role::Unwritten, ..__dj::Field::PLAIN }),
            );
        }

        let generate_top_level_field = |ident: TokenStream,
                                        name: &LitStr,
                                        shape: TokenStream,
                                        is_skippable: bool| {
            let names = quote!(__dj::Names { ident: #ident, serde_name: #name, accepted: &[#name] });
            quote!(__dj::Field { names: #names, shape: #shape, role: __dj::Role::TopLevelOnly, is_skippable: #is_skippable, ..__dj::Field::PLAIN })
        };
        if let Some(tag) = &body.keys.tag {
            let value = &tag.values[0];
            fields.push(generate_top_level_field(
                quote!(__dj::TYPE_TAG),
                &tag.name,
                quote!(__dj::Shape::from_literal(#value)),
                true,
            ));
        }
        for (_, key) in body.keys.iter_computed_keys() {
            let shape = self.generate_computed_key_shape(body, key);
            fields.push(generate_top_level_field(
                key.name.to_token_stream(),
                &key.name,
                shape,
                !key.is_primary,
            ));
        }
        quote!(&[#(#fields),*])
    }

    fn generate_computed_key_shape(&self, body: &Body<'_>, key: &KeyAttribute) -> TokenStream {
        let max_bytes = key.max_bytes;
        let KeySource::Template(template) = &key.source else {
            return quote!(__dj::compute_function_shape(#max_bytes));
        };
        let mut fixed_bytes = template.count_literal_bytes();
        let mut unpadded_fields = Vec::new();
        for (field, placeholder) in
            body.select_fields(&key.field_indices).into_iter().zip(&template.placeholders)
        {
            fixed_bytes += placeholder.width;
            if placeholder.width == 0 {
                unpadded_fields.push(self.generate_field(field, FieldPosition::Unnamed));
            }
        }
        let max_growth = template.case.get_max_growth();
        quote!(__dj::compute_template_shape(#fixed_bytes, &[#(#unpadded_fields),*], #max_growth, #max_bytes))
    }

    pub fn generate_field(&self, field: &Field<'_>, position: FieldPosition) -> TokenStream {
        if self.includes_functions {
            return self.generate_typed_field(field, position);
        }
        self.generate_field_with(field, position, self.generate_shape_and_constraints(field), field.ty)
    }

    /// Returns a `Field` with the name of its Rust type, which determines how its stored values compare.
    pub fn generate_typed_field(&self, field: &Field<'_>, position: FieldPosition) -> TokenStream {
        let ty = field.ty;
        let mut content = self.generate_shape_and_constraints(field);
        content.extend(quote!(get_type_name: ::core::any::type_name::<#ty>,));
        self.generate_field_with(field, position, content, ty)
    }

    /// Returns a `Field` that has the field's names and does not refer to its type.
    pub fn generate_opaque_field(&self, field: &Field<'_>) -> TokenStream {
        self.generate_field_with(field, FieldPosition::InRecord, TokenStream::new(), &parse_quote!(()))
    }

    /// Returns a `Field` for a value of type `ty`. `content` contains additional field initializers.
    fn generate_field_with(
        &self,
        field: &Field<'_>,
        position: FieldPosition,
        content: TokenStream,
        ty: &Type,
    ) -> TokenStream {
        let codec = &field.codec;
        let rust_name = field.rust_name();
        let is_attribute = position == FieldPosition::InRecord && field.has_attribute_name();
        let names = if is_attribute {
            generate_names(&rust_name, &field.names)
        } else {
            quote!(__dj::Names { ident: #rust_name, ..__dj::Names::NONE })
        };
        let role = if field.serde.skip_serializing() {
            Some(quote!(role: __dj::Role::Unwritten,))
        } else if field.serde.flatten() {
            Some(quote!(role: __dj::Role::Flatten,))
        } else if field.dyno.rest.is_some() {
            Some(quote!(role: __dj::Role::Rest,))
        } else {
            None
        };
        let omits_empty = if !is_attribute || !codec.omits_empty {
            None
        } else if codec.set.is_some() || codec.is_index_key && field.has_custom_serializer() {
            Some(quote!(omits_empty: true,))
        } else {
            Some(quote!(omits_empty: __dj::Optional::<#ty>::IS_OPTION,))
        };
        let absence = match codec.absence {
            Absence::Error => Some(quote!(absence: __dj::Absence::Rejected,)),
            Absence::ByType if codec.reads_set() => Some(quote!(absence: __dj::Absence::Empty,)),
            Absence::ByType if field.has_custom_serializer() => {
                Some(quote!(absence: __dj::Absence::empty_if(__dj::Optional::<#ty>::IS_OPTION),))
            }
            Absence::ByType => None,
            Absence::TypeDefault
            | Absence::Function(_)
            | Absence::Constant(_)
            | Absence::ContainerDefault => Some(quote!(absence: __dj::Absence::Default,)),
        };
        let is_skippable = codec.skip_if.is_some() || codec.skip_default == Some(Adoption::Written);
        let skippable = is_skippable.then(|| quote!(is_skippable: true,));
        let is_migrated = codec.is_migrated.then(|| quote!(is_migrated: true,));
        let forms = self.generate_forms(field);
        quote!(__dj::Field { names: #names, #content #role #omits_empty #absence #skippable #is_migrated #forms ..__dj::Field::PLAIN })
    }

    /// Returns the initializer of `Field::forms` with a trailing comma, or `None` for a plain field.
    fn generate_forms(&self, field: &Field<'_>) -> Option<TokenStream> {
        let codec = &field.codec;
        if codec.is_plain() && !codec.has_saving() {
            return None;
        }
        let savings = generate_form_initializers(self.input, field);
        let current = codec.describe_current_form();
        let accepted = codec.legacy.iter().filter_map(Form::as_builtin).map(Builtin::to_ident);
        let has_legacy_adapter = codec.legacy.iter().any(|form| form.as_builtin().is_none());
        let accepts_set = codec.accepts_set;
        let scale = codec.scale.map_or(quote!(__None), |scale| quote!(__Some(#scale)));
        let recode = if self.includes_functions
            && codec.has_alternative_form()
            && self.input.is_serializable()
            && !field.serde.skip_serializing()
            && can_decode(self.input, field)
        {
            let codec = generate_codec(self.input, field, None);
            quote!(__Some(|__value, __field| #codec.recode(__Some(__value), __field, __dj::Purpose::Write)))
        } else {
            quote!(__None)
        };
        Some(quote! {
            forms: &__dj::Forms {
                current: #current,
                accepted: &[#(__dj::Encoding::#accepted),*],
                accepts_set: #accepts_set,
                has_legacy_adapter: #has_legacy_adapter,
                scale: #scale,
                recode: #recode,
                #savings
                ..__dj::Forms::PLAIN
            },
        })
    }

    /// Returns the initializers of a `Field`'s shape and constraints, each with a trailing comma.
    pub fn generate_shape_and_constraints(&self, field: &Field<'_>) -> TokenStream {
        let Field { dyno, ty, codec, .. } = field;
        let shape = if field.has_custom_serializer() {
            quote!(__dj::Shape::Foreign)
        } else {
            self.generate_type_shape(ty)
        };
        let mut rules = TokenStream::new();
        if let Some(Spanned { value, .. }) = dyno.max_len {
            rules.extend(quote!(max_len: __Some(#value),));
        }
        if let Some(Spanned { value, .. }) = dyno.max_items {
            rules.extend(quote!(max_items: __Some(#value),));
        }
        if codec.set.is_some() {
            rules.extend(quote!(set: __dj::SetRole::Collection,));
        }
        if let Form::Builtin(Spanned { value: builtin, span }) = codec.current {
            let encoding = builtin.to_ident();
            let levels = quote_spanned!(span=> __dj::count_wrappers::<__dj::#encoding, #ty, _>());
            rules.extend(quote!(encoding: __Some((__dj::Encoding::#encoding, #levels)),));
        }
        if rules.is_empty() {
            return quote!(shape: #shape,);
        }
        quote!(shape: #shape, constraints: __dj::FieldConstraints { #rules ..__dj::FieldConstraints::NONE },)
    }

    /// Returns the `Shape` of `ty`.
    ///
    /// Standard containers are recognized by name, so that a container of a type without a shape still has
    /// a shape itself.
    pub fn generate_type_shape(&self, ty: &Type) -> TokenStream {
        let ty = serde_derive_internals::ungroup(ty);
        let (name, arguments) = split_generic_type(ty).unwrap_or_default();
        let (constructor, inner_types) = match (ty, name.as_str(), &arguments[..]) {
            (Type::Paren(inner), ..) => return self.generate_type_shape(&inner.elem),
            (Type::Reference(reference), ..) => return self.generate_type_shape(&reference.elem),
            (_, "Box" | "Rc" | "Arc" | "Cow", [inner]) => return self.generate_type_shape(inner),
            (Type::Array(array), ..) => {
                let element = self.generate_type_shape(&array.elem);
                let len = &array.len;
                return quote!(__dj::Shape::Array(&#element, #len));
            }
            (Type::Tuple(tuple), ..) if !tuple.elems.is_empty() => {
                let elements = tuple.elems.iter().map(|element| self.generate_type_shape(element));
                return quote!(__dj::Shape::Tuple(&[#(#elements),*]));
            }
            (Type::Slice(slice), ..) => (quote!(__dj::Shape::List), vec![&*slice.elem]),
            (_, "Option", &[inner]) => (quote!(__dj::Shape::Option), vec![inner]),
            (
                _,
                "Vec" | "VecDeque" | "LinkedList" | "BinaryHeap" | "BTreeSet" | "HashSet" | "IndexSet",
                &[element, ..],
            ) => (quote!(__dj::Shape::List), vec![element]),
            (_, "BTreeMap" | "HashMap" | "IndexMap", &[key, value, ..]) => {
                (quote!(__dj::Shape::Map), vec![key, value])
            }
            _ => {
                let depth = &self.depth;
                let shape = quote!(__dj::ShapeOf::<#ty, #depth>::SHAPE);
                return if self.input.is_generic_type(ty) {
                    quote!(__dj::Shape::Parameter(&#shape))
                } else {
                    shape
                };
            }
        };
        let inner_shapes = inner_types.into_iter().map(|inner| self.generate_type_shape(inner));
        quote!(#constructor(#(&#inner_shapes),*))
    }
}

/// Returns the last path segment of `ty` and its type arguments, if it has angle-bracketed arguments.
fn split_generic_type(ty: &Type) -> Option<(String, Vec<&Type>)> {
    let Type::Path(path) = ty else { return None };
    let last = path.path.segments.last()?;
    let PathArguments::AngleBracketed(arguments) = &last.arguments else { return None };
    let types = arguments.args.iter().filter_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    });
    Some((last.ident.to_string(), types.collect()))
}
