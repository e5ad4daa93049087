package tapir.helper;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.Test;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Checks every framework member in the compiled helper, hidden or not, against each Android's own classes. */
public class LinkTest {
    private record Member(String owner, String name, String type, boolean isStatic) {}

    @Test
    public void everyMemberUsedIsPublicInEveryAndroid() throws IOException {
        Set<Member> used = used();
        assertTrue(used.contains(new Member("android/app/UiAutomation", "connect", "(I)V", false)));
        used.removeIf(m -> !m.owner.startsWith("android/") && !m.owner.startsWith("org/json/"));
        List<String> missing = new ArrayList<>();
        for (File jar : frameworks()) {
            try (ZipFile framework = new ZipFile(jar)) {
                for (Member m : used) {
                    if (!has(framework, m.owner, m)) {
                        missing.add(jar.getName() + " lacks " + m);
                    }
                }
            }
        }
        assertEquals(List.of(), missing);
        System.out.printf("%n%d framework members link in %d versions of Android%n", used.size(), frameworks().length);
    }

    @Test
    public void aMemberThatCameLaterIsMissedInTheOlderAndroids() throws IOException {
        Member since34 = new Member("android/app/UiAutomation", "clearCache", "()Z", false);
        int found = 0;
        for (File jar : frameworks()) {
            try (ZipFile framework = new ZipFile(jar)) {
                found += has(framework, since34.owner, since34) ? 1 : 0;
            }
        }
        assertEquals(1, found);
    }

    @Test
    public void nothingIsReachedByReflectionOrASocket() throws IOException {
        for (Member m : used()) {
            boolean reflects = m.owner.startsWith("java/lang/reflect/") || m.name.equals("forName");
            assertFalse(m.toString(), reflects || m.owner.contains("/net/") || m.name.equals("exec"));
        }
    }

    private static File[] frameworks() {
        File[] jars = new File(System.getProperty("robolectric.dependency.dir")).listFiles(f -> !f.getName().contains("instrumented"));
        assertEquals(4, jars.length);
        return jars;
    }

    private static Set<Member> used() throws IOException {
        Set<Member> used = new LinkedHashSet<>();
        for (File file : new File(System.getProperty("tapir.classes"), "tapir/helper").listFiles()) {
            for (MethodNode method : parse(Files.readAllBytes(file.toPath())).methods) {
                for (AbstractInsnNode i : method.instructions) {
                    int op = i.getOpcode();
                    if (i instanceof MethodInsnNode m) {
                        used.add(new Member(m.owner, m.name, m.desc, op == Opcodes.INVOKESTATIC));
                    } else if (i instanceof FieldInsnNode f) {
                        used.add(new Member(f.owner, f.name, f.desc, op == Opcodes.GETSTATIC || op == Opcodes.PUTSTATIC));
                    }
                }
            }
        }
        return used;
    }

    private static boolean has(ZipFile framework, String owner, Member m) throws IOException {
        ZipEntry entry = framework.getEntry(owner + ".class");
        if (entry == null && !owner.startsWith("java/")) {
            return false;
        }
        ClassNode c = parse((entry == null ? ClassLoader.getSystemResourceAsStream(owner + ".class") : framework.getInputStream(entry)).readAllBytes());
        int wanted = Opcodes.ACC_PUBLIC | (m.isStatic ? Opcodes.ACC_STATIC : 0);
        int mask = Opcodes.ACC_PUBLIC | Opcodes.ACC_STATIC;
        if (c.methods.stream().anyMatch(x -> x.name.equals(m.name) && x.desc.equals(m.type) && (x.access & mask) == wanted)
                || c.fields.stream().anyMatch(x -> x.name.equals(m.name) && x.desc.equals(m.type) && (x.access & mask) == wanted)) {
            return (c.access & Opcodes.ACC_PUBLIC) != 0;
        }
        return !m.name.equals("<init>") && c.superName != null && has(framework, c.superName, m);
    }

    private static ClassNode parse(byte[] bytes) {
        ClassNode c = new ClassNode();
        new ClassReader(bytes).accept(c, 0);
        return c;
    }
}
