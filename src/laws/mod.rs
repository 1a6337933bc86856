//! Property tests of models and of claims about them.
