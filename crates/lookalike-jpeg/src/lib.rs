//! Reads just the DCT coefficients of a JPEG that a small picture needs.
