# Writes the Bash script with which a node has rake execute one task.
module Farflow
  class Recipes
    # The listing finds the usual ways to invoke a task, and the node stops the rest.
    NO_OTHER_TASKS = <<~'RUBY'.chomp.freeze
      Rake::Task.prepend(Module.new do
        %i[invoke execute].each do |verb|
          define_method(verb) do |*arguments|
            next super(*arguments) if verb == :execute && equal?(this_task)
            abort "task '#{this_task}' invokes '#{self}' from its action, which no listing can see; make it a prerequisite"
          end
        end
      end)
    RUBY
    SAME_STATE = <<~'RUBY'.chomp.freeze
      changed = (ENV.keys | state_before[0].keys).reject { |name| ENV[name] == state_before[0][name] }.map { |name| "ENV[#{name.dump}]" }
      changed << "the working directory" if Dir.pwd != state_before[1]
      abort "task '#{this_task}' changes #{changed.join(", ")}, which later tasks would not see; do that while loading, or for one command" if changed.any?
    RUBY

    def initialize(rakefile, footprint)
      @rakefile = rakefile
      @footprint = footprint
      @rules = Rake.application.instance_variable_get(:@rules)
    end

    def rule_of(task) = @rules.index { |rule| task.actions.include?(rule.last) }
    def pattern_of(task) = rule_of(task)&.then { |index| @rules[index].first.source }
    def helpers = @helpers ||= @footprint.files.uniq.select { |file| File.file?(file) }.map { |file| Farflow.relative(file) }

    # The Bash script and the helpers that it needs.
    def for(task, blocks, arguments, directories)
      actions = blocks.map { |block| Action.new(block, @footprint) }
      if actions.any?(&:invokes_tasks?)
        raise Refusal, "task '#{task}' invokes other tasks from its action, which no listing can see; make them its prerequisites"
      end
      if actions.any?(&:runs_rake?)
        raise Refusal, "task '#{task}' runs rake again, whose tasks cannot be listed; load the other Rakefile, and make them its prerequisites"
      end
      alone = catch(:attached) { detached(task, actions, arguments) }
      script = <<~BASH
        #{"mkdir -p -- #{directories.map { |path| quote(path) }.join(" ")}" if directories.any?}
        rakefile=$(mktemp)
        trap 'rm -f "$rakefile"' EXIT
        printf %s #{quote(alone || attached(task, arguments))} > "$rakefile"
        rake --no-system --nosearch --rakelib '' --rakefile "$rakefile"
      BASH
      [script, alone ? [] : helpers]
    end

    private

    def quote(text) = "'#{text.gsub("'") { "'\\''" }}'"

    def detached(task, actions, arguments)
      type = task.is_a?(Rake::FileTask) ? "FileTask" : "Task"
      <<~RUBY + execution(task, arguments) { |value| Farflow.literal(value) }
        #{@footprint.environment}
        this_task = Rake::#{type}.new(#{Farflow.literal(task.name)}, Rake.application)
        #{actions.map { |action| "this_task.actions << begin\n#{action.detached}\nend" }.join("\n")}
      RUBY
    end

    def attached(task, arguments)
      @loading ||= <<~RUBY
        #{File.read(File.join(__dir__, "loading.rb"))}
        # Whatever loading invokes was done at home.
        Rake::Task.prepend(Module.new { def execute(*) = (super unless Farflow::Loading.active?) })
        Farflow::Loading.load(#{@rakefile.dump}, #{Farflow.literal(Loading.answers)}.freeze)
      RUBY
      spell = ->(value) { "Farflow.local(#{Farflow.literal(Farflow.portable(value))})" }
      rule = rule_of(task)
      <<~RUBY + execution(task, arguments, &spell)
        #{@loading}
        this_task = Rake.application.intern(Rake::FileTask, #{spell.call(task.name)})
        #{"this_task.actions.replace([Rake.application.instance_variable_get(:@rules)[#{rule}].last])" if rule}
        abort "the Rakefile gives \#{this_task} no action on this node" if this_task.actions.empty?
      RUBY
    end

    def execution(task, arguments)
      named = arguments.to_hash
      <<~RUBY
        this_task.prerequisites.replace(#{yield task.prerequisites.map(&:to_s)})
        this_task.sources = #{yield task.sources.map(&:to_s)}
        #{NO_OTHER_TASKS}
        state_before = [ENV.to_h, Dir.pwd]
        this_task.execute(Rake::TaskArguments.new(#{yield named.keys}, #{yield named.values + arguments.extras}))
        #{SAME_STATE if prepares_others?(task)}
        exit
      RUBY
    end

    def prepares_others?(task)
      last_goal, = Rake.application.parse_task_string(Rake.application.top_level_tasks.last)
      !task.is_a?(Rake::FileTask) && task.name != last_goal
    end
  end
end
