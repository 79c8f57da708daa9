pub fn reach_point() {}
