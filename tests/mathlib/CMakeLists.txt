find_package(Eigen3 REQUIRED NO_MODULE)
sf95c_test(mathlib driver Eigen3::Eigen)
