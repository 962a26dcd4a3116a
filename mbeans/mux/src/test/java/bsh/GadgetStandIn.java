package bsh;

import java.io.Serializable;

/** A harmless class in the package of a library that has gadgets, on the class path of the tests. */
public record GadgetStandIn() implements Serializable {}
