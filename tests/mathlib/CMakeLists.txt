sf95c_test(mathlib driver Eigen3::Eigen)
