find_package(tomlplusplus REQUIRED)
sf95c_library(machine PRIVATE tomlplusplus::tomlplusplus)
sf95c_embed(machine preset_texts.inc Preset NAME_WLE presets/*.toml)
