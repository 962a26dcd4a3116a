package io.trunkline.it.guide;

import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.it.harness.Trunkline;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class StoresReferenceIT {
    @Test
    void anApplicationConsumesFromADeclaredQueue(@TempDir Path temp) throws Exception {
        try (var shell = new GuideShell("docs/reference/stores.md", temp)) {
            shell.sh("TRUNKLINE='"
                    + Trunkline.INSTALLATION.launcher().getParent().getParent() + "'");
            shell.sh("trunkline run --no-samples");
            shell.write("orders-service.xml", shell.block("xml", "QueueDefinition"));
            shell.write("META-INF/jboss-service.xml", "<server><mbean code='Till' name='shop:service=Till'/></server>");
            shell.write("TillMBean.java", "public interface TillMBean {}");
            shell.write("Till.java", """
                    import io.trunkline.broker.*;
                    import jakarta.inject.Inject;
                    public class Till implements TillMBean { %s }
                    """.formatted(shell.block("java", "@StoreName")));

            shell.sh("""
                    javac -cp "$(find "$TRUNKLINE/modules" -name '*.jar' | tr '\\n' :)" Till*.java
                    jar cf till.sar Till*.class META-INF
                    trunkline channel create sales
                    trunkline deploy orders-service.xml
                    trunkline deploy till.sar
                    trunkline publish orders tea
                    """);

            assertThat(shell.sh("trunkline queue show orders")).containsPattern("capacity +10000");
            eventually().untilAsserted(() -> assertThat(shell.sh("trunkline peek sales"))
                    .contains("sold tea"));
        }
    }
}
