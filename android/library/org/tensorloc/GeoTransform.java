package org.tensorloc;

/** Latitude and longitude from a site's metres, and back. */
public final class GeoTransform {
    private static final int LATITUDE = 0, LONGITUDE = 6;

    /** For each of the two, the coefficients of 1, x, y, xx, xy and yy. */
    private final double[] terms;

    GeoTransform(double[] terms) {
        this.terms = terms;
    }

    public double latitude(double x, double y) {
        return quadratic(LATITUDE, x, y);
    }

    public double longitude(double x, double y) {
        return wrapped(quadratic(LONGITUDE, x, y));
    }

    /** The x and y of a place within some tens of kilometres of the site. */
    public double[] metres(double latitude, double longitude) {
        double a = terms[LATITUDE + 1], b = terms[LATITUDE + 2], c = terms[LONGITUDE + 1], d = terms[LONGITUDE + 2];
        double determinant = a * d - b * c, x = 0, y = 0;
        for (int step = 0; step < 8; step++) {
            double north = latitude - latitude(x, y), east = wrapped(longitude - longitude(x, y));
            x += (d * north - b * east) / determinant;
            y += (a * east - c * north) / determinant;
        }
        return new double[] {x, y};
    }

    private double quadratic(int at, double x, double y) {
        return terms[at] + x * (terms[at + 1] + x * terms[at + 3] + y * terms[at + 4])
                + y * (terms[at + 2] + y * terms[at + 5]);
    }

    private static double wrapped(double degrees) {
        return degrees - 360 * Math.floor((degrees + 180) / 360);
    }
}
