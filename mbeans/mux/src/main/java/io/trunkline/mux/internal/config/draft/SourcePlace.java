package io.trunkline.mux.internal.config.draft;

import io.trunkline.base.spi.xml.XmlElement;
import java.util.Comparator;

public record SourcePlace(String source, int line) {
    static final Comparator<SourcePlace> ORDER =
            Comparator.comparing(SourcePlace::source).thenComparingInt(SourcePlace::line);

    public static SourcePlace of(XmlElement element) {
        return new SourcePlace(element.source(), element.line());
    }

    public static SourcePlace of(XmlElement element, String attribute) {
        return new SourcePlace(element.source(), element.line(attribute));
    }

    @Override
    public String toString() {
        return line > 0 ? source + ":" + line : source;
    }
}
