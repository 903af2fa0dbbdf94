//! The builder methods of options and questions.

/// For each public field, a method of the same name that sets it.
macro_rules! setters {
    ($($field:ident: $given:ty),* $(,)?) => {$(
        #[doc = concat!(
            "Sets [`", stringify!($field), "`](field@Self::", stringify!($field), ")."
        )]
        #[must_use]
        pub fn $field(self, $field: $given) -> Self {
            let mut changed = self;
            changed.$field = $field.into();
            changed
        }
    )*};
}
pub(crate) use setters;
