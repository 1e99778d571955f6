import package::{
    paint::{PathPaint, paint, path_point},
    tables::PathVaryings,
};

@fragment
fn fragment(in: PathVaryings) -> PathPaint {
    return paint(in, path_point(in));
}
