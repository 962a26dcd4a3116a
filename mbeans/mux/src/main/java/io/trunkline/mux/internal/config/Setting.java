package io.trunkline.mux.internal.config;

import io.trunkline.base.spi.xml.ExpansionException;
import io.trunkline.base.spi.xml.PropertyExpander;
import org.jspecify.annotations.Nullable;

/**
 * An attribute's value as written and with its properties expanded. An expression without a value is a problem only
 * if the attribute survives translation, so it is carried along as {@code unresolved}.
 */
record Setting(
        String written, String value, Place place, @Nullable ExpansionException unresolved) {
    enum Form {
        WRITTEN,
        EXPANDED
    }

    static Setting of(String written, Place place, PropertyExpander expander) {
        try {
            return new Setting(written, expander.expand(written), place, null);
        } catch (ExpansionException e) {
            return new Setting(written, written, place, e);
        }
    }

    static Setting literal(Object value, Place place) {
        return new Setting(value.toString(), value.toString(), place, null);
    }

    String text(Form form) {
        return form == Form.WRITTEN ? written : value;
    }

    /** This setting with no value, so that JGroups does not get it. An upgraded file still has its expression. */
    Setting dropped() {
        return new Setting(written, "", place, unresolved);
    }

    boolean isDropped() {
        return unresolved != null && value.isEmpty();
    }

    /** This setting in the place of a dropped one, whose property still counts wherever it is set. */
    Setting asDefaultOf(@Nullable Setting other) {
        return other != null && other.isDropped() && other.written.matches("\\$\\{[^:{}]+}")
                ? new Setting(other.written.replace("}", ":" + written + "}"), value, place, unresolved)
                : this;
    }
}
