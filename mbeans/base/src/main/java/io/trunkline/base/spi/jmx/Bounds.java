package io.trunkline.base.spi.jmx;

/** Checks the number that an attribute is given. Each method returns it, or throws {@link IllegalArgumentException}. */
public final class Bounds {
    private static final int MOST_PORT = 65_535;

    private Bounds() {}

    public static long within(String attribute, long value, long least, long most) {
        if (value < least || value > most) {
            throw new IllegalArgumentException(
                    attribute + " is " + value + ", and must be from " + least + " to " + most);
        }
        return value;
    }

    public static int within(String attribute, int value, int least, int most) {
        return (int) within(attribute, (long) value, least, most);
    }

    /** With 0, the system chooses one. */
    public static int port(int port) {
        return within("Port", port, 0, MOST_PORT);
    }
}
