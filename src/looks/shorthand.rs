//! The short forms that a value may take in a path file.

/// What a value may be shortened to. Its full form is an object.
pub(crate) trait Shorthand: Sized {
    /// Its forms, as an error message shows them.
    const FORM: &str = "a number";

    /// The meaning of `true`.
    fn switched_on() -> Option<Self> {
        None
    }

    /// The meaning of a number.
    fn numbered(_: f32) -> Option<Self> {
        None
    }

    /// The meaning of a text.
    fn named(_: &str) -> Option<Self> {
        None
    }
}

/// Lets `true` stand for a look's default. `$form` shows the full form.
macro_rules! switch {
    ($look:ty, $form:literal) => {
        impl $crate::looks::shorthand::Shorthand for $look {
            const FORM: &str = concat!("true, or ", $form);

            fn switched_on() -> Option<Self> {
                Some(Self::default())
            }
        }
    };
}

/// Lets a number stand for a look that has only that, and `true` for its default.
macro_rules! amount {
    ($look:ty) => {
        impl $crate::looks::shorthand::Shorthand for $look {
            fn switched_on() -> Option<Self> {
                Some(Self::default())
            }

            fn numbered(amount: f32) -> Option<Self> {
                amount.is_finite().then_some(Self(amount))
            }
        }
    };
}

pub(super) use {amount, switch};
