package org.tensorloc;

/** A floor's labels as the survey wrote them. One that it did not have is empty. */
public final class Floor {
    public final String building;
    public final String floor;

    public Floor(String building, String floor) {
        this.building = building;
        this.floor = floor;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Floor
                && building.equals(((Floor) other).building) && floor.equals(((Floor) other).floor);
    }

    @Override
    public int hashCode() {
        return 31 * building.hashCode() + floor.hashCode();
    }

    @Override
    public String toString() {
        if (building.isEmpty()) {
            return floor.isEmpty() ? "the floor" : "floor " + floor;
        }
        return "building " + building + (floor.isEmpty() ? "" : ", floor " + floor);
    }
}
