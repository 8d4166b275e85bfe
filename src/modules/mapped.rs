//! The folders that `--module-path` and the settings name.

use crate::terraform::{Answer, ModulePath, ModuleProvider, Origin, Release, Request};

pub struct Mapped<'a>(pub &'a [ModulePath]);

impl ModuleProvider for Mapped<'_> {
    fn find(&self, request: &Request) -> Answer {
        for folder in ModulePath::mapped(self.0, request.source) {
            if let Ok(module) = request.loader.called_module(&folder, request.area) {
                let title = request.source.into();
                return Answer::Found(Release { module, title, origin: Origin::Mapped });
            }
        }
        Answer::Pass
    }
}
