package org.tensorloc;

import java.io.IOException;
import java.io.InputStream;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A site's radio map and localizer, from {@code tensorloc train}. It is safe to share between threads. */
public final class Model {
    final Map<String, Integer> radioNamed;
    final Atlas atlas;
    final Network network;

    private final List<Floor> floors;
    private final float[] radiusWeights;
    private final GeoTransform geo;
    private final String summary;

    /** A fix, and what a tracker needs to know of it. A refusal has no posterior. */
    static final class Answer {
        final Fix fix;
        final Posterior posterior;
        final double spread;

        Answer(Fix fix, Posterior posterior, double spread) {
            this.fix = fix;
            this.posterior = posterior;
            this.spread = spread;
        }

        Answer(Status refusal) {
            this(new Fix(refusal), null, Double.NaN);
        }
    }

    Model(Map<String, Integer> radioNamed, List<Floor> floors, Atlas atlas, Network network, float[] radiusWeights,
            GeoTransform geo, String summary) {
        this.radioNamed = radioNamed;
        this.floors = Collections.unmodifiableList(floors);
        this.atlas = atlas;
        this.network = network;
        this.radiusWeights = radiusWeights;
        this.geo = geo;
        this.summary = summary;
    }

    /**
     * Reads a {@code .tloc} file, and leaves the stream open.
     *
     * @throws BadModelException if it is something else, damaged, or from a newer tensorloc
     */
    public static Model read(InputStream file) throws IOException {
        return ModelFile.read(file);
    }

    /**
     * Locates one scan, given as dBm by BSSID or beacon name.
     *
     * @throws IllegalArgumentException if a reading is positive
     */
    public Fix locate(Map<String, ? extends Number> scan) {
        return answer(Readings.of(scan, radioNamed)).fix;
    }

    /** A filter for one phone's scans as they come. */
    public Tracker tracker() {
        return new Tracker(this);
    }

    public List<Floor> floors() {
        return floors;
    }

    public Set<String> aps() {
        return Collections.unmodifiableSet(radioNamed.keySet());
    }

    /** Null unless the survey was in degrees. */
    public GeoTransform geo() {
        return geo;
    }

    /** What training measured, as JSON. */
    public String summary() {
        return summary;
    }

    Answer answer(Map<String, Float> readings) {
        Heard heard = new Heard(readings, radioNamed);
        if (heard.radio.length == 0) {
            return new Answer(readings.isEmpty() ? Status.EMPTY : Status.NO_KNOWN_AP);
        }
        Region region = atlas.regionOf(heard);
        int[] cells = region.shortlist(heard);
        Network.Scores scores = network.score(region.sums(heard, cells), region.logPrior(cells));
        if (Refusal.isElsewhere(heard, region, cells[Vectors.argmax(scores.probability)])) {
            return new Answer(Status.ELSEWHERE);
        }
        Posterior posterior = region.posterior(cells, scores.probability, atlas.sheets[0].cell);
        Posterior.Estimate place = posterior.estimate();
        return new Answer(fix(place.floor, place, radius(place.spread, scores.best)), posterior, place.spread);
    }

    Fix fix(int floor, Posterior.Estimate place, double radius) {
        return new Fix(floors.get(floor), place.x, place.y, radius, geo);
    }

    /** The 90% error radius, from a posterior's expected distance and the network's features. */
    private double radius(double spread, float[] features) {
        double exponent = radiusWeights[0];
        for (int channel = 0; channel < features.length; channel++) {
            exponent += features[channel] * radiusWeights[2 + channel];
        }
        return Math.exp(exponent) * Math.pow(spread, radiusWeights[1]);
    }
}
