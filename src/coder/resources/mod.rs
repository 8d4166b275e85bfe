//! Agents, apps and parameters, as Coder and its provider take them.
