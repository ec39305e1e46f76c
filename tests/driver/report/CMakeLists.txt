find_package(nlohmann_json REQUIRED)
sf95c_test(report report nlohmann_json::nlohmann_json)
