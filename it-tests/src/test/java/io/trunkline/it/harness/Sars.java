package io.trunkline.it.harness;

import io.trunkline.it.apps.ServiceApp;
import java.util.Map;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.spec.JavaArchive;

/** Packs the applications of {@code io.trunkline.it.apps} into service archives. */
public final class Sars {
    private Sars() {}

    /** Returns the ObjectName of the application that runs the service. */
    public static String app(String id) {
        return "test:service=" + id;
    }

    /** Returns {@code ID.sar}, in which the application runs as service {@code id}. */
    public static JavaArchive of(String id, Class<? extends ServiceApp> type) {
        return of(id, type, Map.of());
    }

    public static JavaArchive of(String id, Class<? extends ServiceApp> type, Map<String, ?> attributes) {
        var xml = new StringBuilder("""
                <depends optional-attribute-name="Factory" proxy-type="attribute">%s</depends>
                <attribute name="ServiceId">%s</attribute>
                """.formatted(TestNode.FACTORY, id));
        attributes.forEach((name, value) -> xml.append("<attribute name='%s'>%s</attribute>%n".formatted(name, value)));
        return withMBean(id, type, xml.toString());
    }

    /** Returns {@code ID.sar} with one MBean, whose element has the given content. */
    public static JavaArchive withMBean(String id, Class<?> type, String content) {
        String descriptor =
                "<server><mbean code='%s' name='%s'>%s</mbean></server>".formatted(type.getName(), app(id), content);
        return ShrinkWrap.create(JavaArchive.class, id + ".sar")
                .addPackage(ServiceApp.class.getPackage())
                .addAsManifestResource(new StringAsset(descriptor), "jboss-service.xml");
    }
}
