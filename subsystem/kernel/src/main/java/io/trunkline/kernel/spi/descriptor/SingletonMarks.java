package io.trunkline.kernel.spi.descriptor;

import io.trunkline.base.spi.xml.XmlElement;
import io.trunkline.coordination.spi.NameRule;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/**
 * Reads what makes an {@code <mbean>} a singleton: {@code <annotation>@ClusterSingleton("NAME")</annotation>}, with or without the
 * package and the name.
 */
final class SingletonMarks {
    private static final Pattern LIKE_MARK = Pattern.compile("(?i)trunkline|clusters|singl");
    private static final Pattern MARK = Pattern.compile(
            "@(?:io\\.trunkline\\.coordination\\.)?ClusterSingleton\\s*(?:\\(\\s*(?:(?:value\\s*=\\s*)?\"([^\"]*)\"\\s*)?\\))?");
    private static final ObjectName OLD_BARRIER =
            ObjectNameParser.parse("jboss.ha:service=HASingletonDeployer,type=Barrier");

    private final DescriptorSyntax syntax;
    private final DescriptorFindings findings;

    SingletonMarks(DescriptorSyntax syntax, DescriptorFindings findings) {
        this.syntax = syntax;
        this.findings = findings;
    }

    /** Returns the MBean's {@link BeanSpec#singleton()}. */
    @Nullable
    String read(XmlElement mbean, Set<ObjectName> dependencies) {
        String name = null;
        for (XmlElement annotation : mbean.children("annotation")) {
            String given = nameIn(annotation);
            if (given != null && name != null) {
                findings.problem(annotation.where(), "this MBean has @ClusterSingleton twice; remove one");
            } else if (given != null) {
                name = given;
            }
        }
        if (dependencies.contains(OLD_BARRIER)) {
            findings.note(
                    mbean.where(),
                    "a node has no " + OLD_BARRIER + ", so this MBean waits; replace the dependency by"
                            + " <annotation>@ClusterSingleton</annotation>. MBeans that depend on a singleton still start on every node");
        }
        return name;
    }

    private @Nullable String nameIn(XmlElement annotation) {
        if (!resemblesMark(annotation.text())) {
            findings.note(annotation.where(), "<annotation> is ignored: " + DescriptorSyntax.OTHER_ANNOTATIONS);
            return null;
        }
        syntax.children(annotation);
        String text = syntax.expand(annotation.where(), annotation.text());
        if (text == null) {
            return null;
        }
        Matcher mark = MARK.matcher(Spacing.strip(text));
        if (!mark.matches()) {
            findings.problem(
                    annotation.where(),
                    "this <annotation> cannot be read; write @ClusterSingleton or @ClusterSingleton(\"NAME\")");
            return null;
        }
        String name = Objects.requireNonNullElse(mark.group(1), "");
        if (!name.isEmpty()) {
            NameRule.problem(name)
                    .ifPresent(problem -> findings.problem(annotation.where(), "the singleton's name " + problem));
        }
        return name;
    }

    /** A misspelt mark must not be ignored, since the MBean would then run on every node. */
    private static boolean resemblesMark(String text) {
        String type = Spacing.strip(text.split("\\(", 2)[0]);
        return !type.startsWith("@javax.")
                && !type.startsWith("@jakarta.")
                && LIKE_MARK.matcher(type).find();
    }
}
