package io.trunkline.mux.internal.config.draft;

import io.trunkline.base.spi.xml.ExpansionException;
import io.trunkline.base.spi.xml.PropertyExpander;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An attribute's value as written and with its properties expanded. An expression without a value is a problem only
 * if the attribute survives translation, so it is carried along as {@code unresolved}.
 */
public record AttributeSetting(
        String written,
        String value,
        SourcePlace place,
        @Nullable ExpansionException unresolved) {
    public enum Form {
        WRITTEN,
        EXPANDED
    }

    public static AttributeSetting of(String written, SourcePlace place, PropertyExpander expander) {
        try {
            return new AttributeSetting(written, expander.expand(written), place, null);
        } catch (ExpansionException e) {
            return new AttributeSetting(written, written, place, e);
        }
    }

    public static AttributeSetting literal(Object value, SourcePlace place) {
        return new AttributeSetting(value.toString(), value.toString(), place, null);
    }

    public String text(Form form) {
        return form == Form.WRITTEN ? written : value;
    }

    /** This setting with the same edit made to both of its forms. */
    public AttributeSetting edited(UnaryOperator<String> edit) {
        return new AttributeSetting(edit.apply(written), edit.apply(value), place, unresolved);
    }

    /** This setting with no value, so that JGroups does not get it. An upgraded file still has its expression. */
    AttributeSetting dropped() {
        return new AttributeSetting(written, "", place, unresolved);
    }

    public boolean isDropped() {
        return unresolved != null && value.isEmpty();
    }

    /** This setting in the place of a dropped one, whose property still counts wherever it is set. */
    AttributeSetting asDefaultOf(@Nullable AttributeSetting other) {
        return other != null && other.isDropped() && other.written.matches("\\$\\{[^:{}]+}")
                ? new AttributeSetting(other.written.replace("}", ":" + written + "}"), value, place, unresolved)
                : this;
    }
}
