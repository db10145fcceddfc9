package org.tensorloc;

/** Whether a scan was located and, if not, why. {@code toString} gives what {@code tensorloc locate} prints. */
public enum Status {
    OK("ok"),
    EMPTY("unknown: nothing heard"),
    NO_KNOWN_AP("unknown: no known AP"),
    ELSEWHERE("unknown: not a surveyed place");

    private final String text;

    Status(String text) {
        this.text = text;
    }

    @Override
    public String toString() {
        return text;
    }
}
