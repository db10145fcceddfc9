package org.tensorloc;

import java.util.Locale;

/** The answer to a scan. Unless the status is OK, the floor is null and the numbers are NaN. */
public final class Fix {
    public final Status status;
    public final Floor floor;
    /** Metres, in the survey's frame. */
    public final double x, y;
    /** The 90% error radius in metres. */
    public final double radius;
    /** NaN unless the survey was in degrees. */
    public final double latitude, longitude;

    Fix(Floor floor, double x, double y, double radius, GeoTransform geo) {
        this(Status.OK, floor, x, y, radius, geo);
    }

    Fix(Status refusal) {
        this(refusal, null, Double.NaN, Double.NaN, Double.NaN, null);
    }

    private Fix(Status status, Floor floor, double x, double y, double radius, GeoTransform geo) {
        this.status = status;
        this.floor = floor;
        this.x = x;
        this.y = y;
        this.radius = radius;
        latitude = geo == null ? Double.NaN : geo.latitude(x, y);
        longitude = geo == null ? Double.NaN : geo.longitude(x, y);
    }

    @Override
    public String toString() {
        return status != Status.OK
                ? status.toString()
                : String.format(Locale.ROOT, "x %.1f m, y %.1f m on %s, within %.1f m", x, y, floor, radius);
    }
}
