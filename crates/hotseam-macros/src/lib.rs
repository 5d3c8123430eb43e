//! The `#[trace]` attribute. Use it through `hotseam_trace`, which documents it.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Block, Expr, ImplItem, Item, ItemImpl, ReturnType, Signature, Type, parse_quote};

#[derive(Default)]
struct Options {
    plan: Option<Expr>,
    class: Option<Expr>,
    skip: bool,
}

#[allow(missing_docs)]
#[proc_macro_attribute]
pub fn trace(arguments: proc_macro::TokenStream, item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let mut options = Options::default();
    let parser = syn::meta::parser(|option| {
        match option.path.get_ident().map(ToString::to_string).as_deref() {
            Some("plan") => options.plan = Some(option.value()?.parse()?),
            Some("class") => options.class = Some(option.value()?.parse()?),
            Some("skip") => options.skip = true,
            _ => return Err(option.error("expected `plan = …`, `class = …` or `skip`")),
        }
        Ok(())
    });
    syn::parse_macro_input!(arguments with parser);
    if options.skip {
        return item;
    }
    expand(syn::parse_macro_input!(item), &options).unwrap_or_else(syn::Error::into_compile_error).into()
}

fn expand(mut item: Item, options: &Options) -> syn::Result<TokenStream> {
    match &mut item {
        Item::Fn(function) if function.sig.constness.is_some() => {
            return Err(syn::Error::new_spanned(function.sig.constness, "a const fn cannot be traced"));
        }
        Item::Fn(function) => {
            instrument(&function.sig, &mut function.block, quote!(::core::module_path!()), options)
        }
        Item::Impl(block) => instrument_methods(block, options),
        other => return Err(syn::Error::new_spanned(other, "#[trace] goes on a function or an impl block")),
    }
    Ok(item.into_token_stream())
}

fn instrument_methods(block: &mut ItemImpl, options: &Options) {
    let type_name = match &*block.self_ty {
        Type::Path(path) => {
            path.path.segments.last().map(|segment| segment.ident.unraw().to_string()).unwrap_or_default()
        }
        other => other.to_token_stream().to_string(),
    };
    for item in &mut block.items {
        let ImplItem::Fn(method) = item else { continue };
        let has_its_own = method
            .attrs
            .iter()
            .any(|attribute| attribute.path().segments.last().is_some_and(|last| last.ident == "trace"));
        if !has_its_own && method.sig.constness.is_none() {
            instrument(
                &method.sig,
                &mut method.block,
                quote!(::core::concat!(::core::module_path!(), "::", #type_name)),
                options,
            );
        }
    }
}

fn instrument(signature: &Signature, body: &mut Block, class: TokenStream, options: &Options) {
    let class = options.class.as_ref().map_or(class, ToTokens::to_token_stream);
    let plan =
        options.plan.as_ref().map_or(quote!(::hotseam_trace::GraphPlan::global()), |plan| quote!((#plan)));
    let (method, statements) = (signature.ident.unraw().to_string(), &body.stmts);
    if signature.asyncness.is_none() {
        body.stmts.insert(0, parse_quote!(let _hotseam_scope = if ::hotseam_trace::GUARDS_ARE_ON { ::core::option::Option::Some(#plan.scope(#class, #method)) } else { ::core::option::Option::None };));
        return;
    }
    // An async block has no declared result, which `?` and coercions need. A return that never runs supplies it.
    let result = match &signature.output {
        ReturnType::Type(_, result)
            if !mentions_impl(result.to_token_stream()) && !matches!(**result, Type::Never(_)) =>
        {
            quote! {
                #[allow(unreachable_code, clippy::diverging_sub_expression, clippy::needless_return)]
                if false {
                    let never: #result = ::core::unreachable!();
                    return never;
                }
            }
        }
        _ => quote!(),
    };
    *body = parse_quote!({ #plan.traced(#class, #method, async { #result #(#statements)* }).await });
}

fn mentions_impl(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(word) => word == "impl",
        TokenTree::Group(group) => mentions_impl(group.stream()),
        _ => false,
    })
}
