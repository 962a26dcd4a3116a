package io.trunkline.mux.internal.config;

import io.trunkline.base.spi.xml.XmlElement;
import java.util.Comparator;

record Place(String source, int line) {
    static final Comparator<Place> ORDER = Comparator.comparing(Place::source).thenComparingInt(Place::line);

    static Place of(XmlElement element) {
        return new Place(element.source(), element.line());
    }

    static Place of(XmlElement element, String attribute) {
        return new Place(element.source(), element.line(attribute));
    }

    @Override
    public String toString() {
        return line > 0 ? source + ":" + line : source;
    }
}
