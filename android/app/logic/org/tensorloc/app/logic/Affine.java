package org.tensorloc.app.logic;

/** A map between planes, which takes (x, y) to (ax + by + c, dx + ey + f). */
public final class Affine {
    final double a, b, c, d, e, f;

    Affine(double a, double b, double c, double d, double e, double f) {
        this.a = a;
        this.b = b;
        this.c = c;
        this.d = d;
        this.e = e;
        this.f = f;
    }

    public double[] apply(double x, double y) {
        return new double[] {a * x + b * y + c, d * x + e * y + f};
    }

    public Affine inverse() {
        double area = a * e - b * d;
        return new Affine(e / area, -b / area, (b * f - c * e) / area, -d / area, a / area, (c * d - a * f) / area);
    }

    /** How much it stretches a length, on average. */
    public double scale() {
        return Math.sqrt(Math.abs(a * e - b * d));
    }

    /** Whether it stretches one direction {@code times} as much as another, or more. So does one with a NaN. */
    boolean squashes(double times) {
        return !(a * a + b * b + d * d + e * e < Math.abs(a * e - b * d) * (times + 1 / times));
    }
}
