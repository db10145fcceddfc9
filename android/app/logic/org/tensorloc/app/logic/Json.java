package org.tensorloc.app.logic;

import java.nio.charset.StandardCharsets;
import java.util.Iterator;
import java.util.Map;
import java.util.TreeMap;
import org.json.JSONException;
import org.json.JSONObject;
import org.tensorloc.Floor;

/** Scans and floors as the server takes them, which is also how the journal keeps them. */
final class Json {
    private Json() {}

    static JSONObject parse(byte[] content) throws JSONException {
        try {
            return new JSONObject(new String(content, StandardCharsets.UTF_8));
        } catch (StackOverflowError error) {
            throw new JSONException("nested too deeply");
        }
    }

    static byte[] bytes(JSONObject object) {
        return object.toString().getBytes(StandardCharsets.UTF_8);
    }

    /** From names and values in turn. */
    static JSONObject object(Object... fields) {
        JSONObject object = new JSONObject();
        try {
            for (int at = 0; at < fields.length; at += 2) {
                object.put((String) fields[at], fields[at + 1]);
            }
        } catch (JSONException notFinite) {
            throw new IllegalArgumentException(notFinite);
        }
        return object;
    }

    static JSONObject of(Place place, Point.Scan scan) {
        return object("building", place.floor.building, "floor", place.floor.floor, "x", place.x, "y", place.y,
                "time", scan.time, "readings", new JSONObject(scan.readings));
    }

    static Floor floor(JSONObject object) {
        return new Floor(label(object, "building"), label(object, "floor"));
    }

    static Place place(JSONObject scan) throws JSONException {
        return new Place(floor(scan), scan.getDouble("x"), scan.getDouble("y"));
    }

    static Point.Scan scan(JSONObject scan) throws JSONException {
        JSONObject given = scan.getJSONObject("readings");
        Map<String, Integer> readings = new TreeMap<>();
        for (Iterator<String> bssids = given.keys(); bssids.hasNext(); ) {
            String bssid = bssids.next();
            readings.put(bssid, given.getInt(bssid));
        }
        return new Point.Scan(scan.getDouble("time"), readings);
    }

    private static String label(JSONObject object, String name) {
        return object.isNull(name) ? "" : object.optString(name).trim();
    }
}
