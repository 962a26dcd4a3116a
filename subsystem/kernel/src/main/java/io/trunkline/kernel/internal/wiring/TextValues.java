package io.trunkline.kernel.internal.wiring;

import io.trunkline.base.spi.reflection.Reflection;
import io.trunkline.base.spi.text.Durations;
import io.trunkline.kernel.spi.WiringException;
import io.trunkline.kernel.spi.descriptor.ObjectNameParser;
import io.trunkline.kernel.spi.descriptor.Spacing;
import java.beans.PropertyEditor;
import java.beans.PropertyEditorManager;
import java.io.IOException;
import java.io.StringReader;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.InetAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Collectors;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/**
 * Converts a descriptor's text to the type of an attribute or argument.
 *
 * <p>Arrays and collections are split at commas and line ends. {@code Properties} have one {@code key=value} on each
 * line.
 */
final class TextValues {
    @FunctionalInterface
    private interface Parser {
        @Nullable
        Object parse(String text) throws Exception;
    }

    private static final Map<Class<?>, Parser> PARSERS = Map.ofEntries(
            Map.entry(Boolean.class, TextValues::toBoolean),
            Map.entry(Character.class, TextValues::toCharacter),
            Map.entry(Byte.class, text -> isHex(text) ? Byte.decode(text) : Byte.valueOf(text)),
            Map.entry(Short.class, text -> isHex(text) ? Short.decode(text) : Short.valueOf(text)),
            Map.entry(Integer.class, text -> isHex(text) ? Integer.decode(text) : Integer.valueOf(text)),
            Map.entry(Long.class, text -> isHex(text) ? Long.decode(text) : Long.valueOf(text)),
            Map.entry(Float.class, Float::valueOf),
            Map.entry(Double.class, Double::valueOf),
            Map.entry(Duration.class, Durations::parse),
            Map.entry(ObjectName.class, ObjectNameParser::parse),
            Map.entry(Path.class, Path::of),
            Map.entry(URI.class, URI::new),
            Map.entry(Properties.class, TextValues::toProperties),
            Map.entry(Map.class, TextValues::toProperties),
            Map.entry(Collection.class, text -> new ArrayList<>(items(text))),
            Map.entry(List.class, text -> new ArrayList<>(items(text))),
            Map.entry(Set.class, text -> new LinkedHashSet<>(items(text))));

    private TextValues() {}

    /**
     * Throws at once for text that is sure not to fit. A conversion that may block or run the application's code is
     * left until the MBean is built.
     */
    static ValueSupplier supply(String text, Class<?> type, ClassLoader loader) {
        if (type.isAssignableFrom(String.class)) {
            return context -> text;
        }
        if (type.isArray()) {
            List<ValueSupplier> elements = items(text).stream()
                    .map(item -> supply(item, type.getComponentType(), loader))
                    .toList();
            return context -> {
                Object array = Array.newInstance(type.getComponentType(), elements.size());
                for (int i = 0; i < elements.size(); i++) {
                    Array.set(array, i, elements.get(i).get(context));
                }
                return array;
            };
        }
        String trimmed = Spacing.strip(text);
        Parser known = PARSERS.get(Reflection.boxed(type));
        if (known != null) {
            parse(known, trimmed, type);
            return context -> parse(known, trimmed, type);
        }
        if (type.isEnum()) {
            Field constant = constant(trimmed, type);
            return context -> constant.get(null);
        }
        Parser parser = otherParser(type, loader);
        return context -> parse(parser, trimmed, type);
    }

    private static @Nullable Object parse(Parser parser, String text, Class<?> type) {
        try {
            return parser.parse(text);
        } catch (Exception e) {
            String detail = e instanceof NumberFormatException ? "" : ": " + e.getMessage();
            throw new WiringException("'%s' is not a valid %s%s".formatted(text, type.getSimpleName(), detail), e);
        }
    }

    private static Field constant(String text, Class<?> type) {
        List<Field> constants =
                Arrays.stream(type.getFields()).filter(Field::isEnumConstant).toList();
        Field constant = constants.stream()
                .filter(field -> field.getName().equalsIgnoreCase(text))
                .min(Comparator.comparing(field -> !field.getName().equals(text)))
                .orElseThrow(() -> new WiringException("'" + text + "' is not one of "
                        + constants.stream().map(Field::getName).toList()));
        constant.trySetAccessible();
        return constant;
    }

    private static Parser otherParser(Class<?> type, ClassLoader loader) {
        if (type == Class.class) {
            return text -> Class.forName(text, false, loader);
        }
        if (type == InetAddress.class) {
            return text -> InetAddress.getAllByName(text)[0];
        }
        for (String name : List.of("valueOf", "parse", "of", "fromString", "forName")) {
            for (Method method : type.getMethods()) {
                if (method.getName().equals(name)
                        && Modifier.isStatic(method.getModifiers())
                        && type.isAssignableFrom(method.getReturnType())
                        && takesText(method)) {
                    return text -> Reflection.invoke(method, null, text);
                }
            }
        }
        for (Constructor<?> constructor : type.getConstructors()) {
            if (takesText(constructor)) {
                return text -> Reflection.construct(constructor, text);
            }
        }
        return text -> {
            PropertyEditor editor = PropertyEditorManager.findEditor(type);
            if (editor == null) {
                throw new IllegalArgumentException(
                        "the type needs a valueOf(String), a constructor that takes a String, or a PropertyEditor");
            }
            editor.setAsText(text);
            return editor.getValue();
        };
    }

    private static boolean takesText(Executable executable) {
        return executable.getParameterCount() == 1
                && (executable.getParameterTypes()[0] == String.class
                        || executable.getParameterTypes()[0] == CharSequence.class);
    }

    private static List<String> items(String text) {
        return Arrays.stream(text.split("[,\n]"))
                .map(Spacing::strip)
                .filter(item -> !item.isEmpty())
                .toList();
    }

    private static boolean isHex(String text) {
        return text.startsWith("0x") || text.startsWith("0X");
    }

    private static Boolean toBoolean(String text) {
        if (!text.equalsIgnoreCase("true") && !text.equalsIgnoreCase("false")) {
            throw new IllegalArgumentException("write true or false");
        }
        return Boolean.valueOf(text);
    }

    private static Character toCharacter(String text) {
        if (text.length() != 1) {
            throw new IllegalArgumentException("write one character");
        }
        return text.charAt(0);
    }

    private static Properties toProperties(String text) throws IOException {
        Properties properties = new Properties();
        properties.load(new StringReader(text.lines().map(Spacing::strip).collect(Collectors.joining("\n"))));
        return properties;
    }
}
