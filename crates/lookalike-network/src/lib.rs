//! MobileNetV3-small on the CPU.
