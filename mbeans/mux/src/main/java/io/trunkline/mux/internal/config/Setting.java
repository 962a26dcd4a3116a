package io.trunkline.mux.internal.config;

import io.trunkline.mux.internal.xml.ExpansionException;
import io.trunkline.mux.internal.xml.PropertyExpander;
import org.jspecify.annotations.Nullable;

/**
 * An attribute's value as written and with its properties expanded. An expression without a value is a problem only
 * if the attribute survives translation, so it is carried along as {@code unresolved}.
 */
record Setting(
        String written, String value, Place place, @Nullable String unresolved) {
    static Setting of(String written, Place place, PropertyExpander expander) {
        try {
            return new Setting(written, expander.expand(written), place, null);
        } catch (ExpansionException e) {
            return new Setting(written, written, place, e.getMessage());
        }
    }

    static Setting literal(Object value, Place place) {
        return new Setting(value.toString(), value.toString(), place, null);
    }
}
